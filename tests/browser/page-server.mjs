// Serves the test pages from another origin, and the daemon again under the path prefix /terrain.
import { once } from "node:events";
import { createReadStream, readFileSync } from "node:fs";
import http from "node:http";
import { extname, join } from "node:path";

const types = { ".html": "text/html", ".css": "text/css", ".mjs": "text/javascript" };

export async function serveTestPages(daemon) {
  const pages = http.createServer((request, response) => {
    if (request.url.startsWith("/terrain/")) {
      const path = request.url.slice("/terrain".length);
      http.get(daemon.url + path, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      return;
    }
    if (request.url === "/manual.html") {
      const [, listing] = readFileSync("docs/clients.md", "utf8").match(/```html\n(.*?)```/s);
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(listing.replace("http://127.0.0.1:8080", daemon.url));
      return;
    }
    const { pathname } = new URL(request.url, daemon.url);
    response.setHeader("content-type", types[extname(pathname)] ?? "text/javascript");
    createReadStream(join("tests", pathname))
      .on("error", () => response.writeHead(404).end())
      .pipe(response);
  });
  await once(pages.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${pages.address().port}`, close: () => pages.close() };
}
