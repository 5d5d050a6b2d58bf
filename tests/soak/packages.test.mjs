// Installed copies, run from elsewhere as an ordinary user.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch } from "../support/daemon.mjs";
import { assertNotices } from "../support/notices.mjs";

const root = mkdtempSync(join(tmpdir(), "planetd-packages-"));
chmodSync(root, 0o777);
after(() => rmSync(root, { recursive: true }));

const shell = (script, env) =>
  String(
    execFileSync("sh", ["-ec", script], {
      cwd: root,
      env: { ...process.env, MAKEFLAGS: "", MAKELEVEL: "0", ...env },
    }),
  );

async function assertWorks(prefix, notices) {
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const options = { ...user, cwd: "/", env: { HOME: root } };
  const child = launch(join(prefix, "bin/planetd"), ["serve", "--listen", "127.0.0.1:0"], options);
  const url = String(await once(child.stdout, "data")).match(/http:\S+/)[0];
  assert.ok((await (await fetch(`${url}/viewer.js`)).text()).length > 1e5);
  assertNotices(readFileSync(join(prefix, "share/doc/planetd", notices), "utf8"));

  writeFileSync(
    join(root, "game.c"),
    readFileSync("docs/clients.md", "utf8").match(/```c\n(.*?)```/s)[1],
  );
  for (const name of ["planet", "planet-shared"]) {
    const flags = `$(pkg-config --define-variable=prefix=${prefix} --cflags --libs ${name})`;
    const script = `cc -shared -fPIC game.c ${flags} -o plugin.so; cc game.c ${flags} -o game; ./game ${url}/v1/planets/terra`;
    assert.match(shell(script, { PKG_CONFIG_PATH: join(prefix, "lib/pkgconfig") }), /^\d+ tiles/);
  }
  child.kill();
  await once(child, "close");
  for (const path of [`${root}/.cache/planetd/planetd.db`, `${prefix}/share/man/man1/planetd.1`])
    assert.ok(existsSync(path), path);
}

test("from a clone, by make install", async () => {
  shell(
    `git clone -q file://${process.cwd()} clone; make -C clone viewer; make -C clone install PREFIX=${root}/local`,
  );
  await assertWorks(join(root, "local"), "third-party-notices.txt");
  assert.match(
    readFileSync(join(root, "local/lib/systemd/system/planetd.service"), "utf8"),
    RegExp(`ExecStart=${root}/local/bin/planetd`),
  );
});

test("make install keeps a config that is a link, even to a file that is not there now", () => {
  const link = "local/etc/planetd/planetd.json";
  shell(`ln -sf unmounted.json ${link}; make -C clone install PREFIX=${root}/local`);
  assert.equal(shell(`readlink ${link}`), "unmounted.json\n");
});

test("from the .deb", async () => {
  assert.match(
    shell("make -C clone deb; dpkg-deb -x clone/build/*.deb deb; dpkg-deb -I clone/build/*.deb"),
    /Depends: .*libmicrohttpd/,
  );
  const control = (name) => shell(`dpkg-deb -I clone/build/*.deb ${name}`);
  assert.match(control("shlibs"), /^libplanet 0 planetd \(>= \d[\w.~]+\)\n$/);
  assert.equal(control("triggers"), "activate-noawait ldconfig\n");
  shell("rm -rf clone .cache; deb/usr/bin/planetd check deb/etc/planetd/planetd.json");
  await assertWorks(join(root, "deb/usr"), "copyright");
});
