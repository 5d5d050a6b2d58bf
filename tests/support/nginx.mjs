// Stock nginx on a free loopback port, with all its files in a folder of its own.
import { join } from "node:path";
import { folder, launch, request, until, writeTemporary } from "./daemon.mjs";
import { freePort } from "./sockets.mjs";

/** `configFor` gets the folder, and gives the text of a config that listens on the port. */
export async function withNginxOn(port, configFor, body, wrapper = []) {
  const root = folder();
  const temporaries = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${root}/${name};`,
  );
  const text = configFor(root).replace("http {", `http { ${temporaries.join(" ")}`);
  const [command, ...args] = [
    ...wrapper,
    "nginx",
    "-e",
    join(root, "log"),
    "-g",
    "daemon off; master_process off;",
  ];
  using child = launch(command, [...args, "-c", writeTemporary(text, "nginx.conf")], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: "inherit",
  });
  const url = `http://127.0.0.1:${port}`;
  await until(() => request(url, "/").catch(() => false));
  return await body({ url, child, root });
}

/** Serves a folder's files as they are. */
export async function withStaticSite(files, body, wrapper) {
  const port = await freePort();
  const configFor = (root) => `pid ${root}/pid; events { worker_connections 1024; }
    http { include /etc/nginx/mime.types; access_log off; sendfile on; tcp_nopush on; open_file_cache max=4096; keepalive_requests 100000000;
      server { listen 127.0.0.1:${port}; root ${files}; } }`;
  return withNginxOn(port, configFor, body, wrapper);
}
