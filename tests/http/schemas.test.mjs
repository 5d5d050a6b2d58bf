// OpenAPI and the config's schema, against what the daemon really does.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv";
import { checkConfig } from "../support/commands.mjs";
import { pngFile } from "../support/rasters.mjs";
import { sharedDaemon } from "../support/shared-daemon.mjs";

const terrain = [{ type: "plates" }, { type: "rivers" }, { type: "caves", wavelength: 5 }];
const daemon = await sharedDaemon({
  planets: [{ id: "a", radius: 20000, sea_level: 0, regions: { count: 200 }, terrain }],
});
const [api, schema] = [
  await daemon.json("/openapi.json"),
  await daemon.json("/config.schema.json"),
];

test("the OpenAPI document is valid", async () => {
  assert.deepEqual(await new Validator().validate(structuredClone(api)), { valid: true });
});

test("every operation answers with its media type, and its parameters have the ranges stated", async () => {
  const bodies = {
    batch: "tile/0/0/0/0.json",
    sample: '{"points":[[0,0]]}',
    raycast: '{"rays":[]}',
  };
  assert.equal(Object.keys(api.paths).length, 56);
  for (const [template, operations] of Object.entries(api.paths)) {
    for (const [method, { parameters, responses }] of Object.entries(operations)) {
      const level = template.endsWith("{shell}.json") ? "10" : "0";
      const path = template
        .replace("{planet}", "a")
        .replace("{level}", level)
        .replace(/{\w+}/g, "0");
      const query = parameters.filter((parameter) => parameter.in === "query");
      const needed = Object.fromEntries(query.filter((p) => p.required).map((p) => [p.name, 1]));
      const send = (values) =>
        daemon.request(
          `${path}?${new URLSearchParams({ width: 24, samples: 9, detail: 2, ...values })}`,
          {
            method,
            body: method === "post" ? bodies[path.split("/").at(-1)] : undefined,
          },
        );
      const { status, headers, body } = await send(needed);
      assert.equal(status, 200, `${path}: ${body}`);
      assert.ok(headers["content-type"] in responses[200].content, path);
      for (const { name, required, schema: range } of query) {
        for (const wrong of range.enum
          ? ["none of them"]
          : [range.minimum - 1, 2 * range.maximum]) {
          assert.equal((await send({ ...needed, [name]: wrong })).status, 400, `${path} ${name}`);
        }
        if ("default" in range && name !== "samples") {
          assert.equal(
            (await send({ ...needed, [name]: range.default })).headers.etag,
            headers.etag,
          );
        }
        const { [name]: _, ...others } = needed;
        if (required) assert.equal((await send(others)).status, 400);
      }
    }
  }
});

const validate = new Ajv({ strictTypes: false }).compile(schema);
const verdicts = (config) => ({
  schema: validate(config),
  daemon: checkConfig(config).status === 0,
});

test("the shipped configs fit the schema", () => {
  const planets = readdirSync("config/planets").map((name) => `planets/${name}`);
  for (const name of ["planetd.json", "deploy/planetd.json", ...planets]) {
    assert.ok(validate(JSON.parse(readFileSync(`config/${name}`))), name);
  }
});

test("the schema and the daemon agree on each setting's default, range and type", () => {
  const bare = { id: "a", terrain: [] };
  const { config, cache, planet, regions, color, layer } = schema.definitions;
  const path = pngFile(2, [1, 1]);
  const inLayer = (type) => (part) => ({
    id: "a",
    max_level: 0,
    sea_level: 0,
    regions: { count: 100 },
    terrain: [
      {
        type,
        ...(type === "heightmap" && { path }),
        ...(type === "deposition" && { islands: 1 }),
        ...part,
      },
    ],
  });
  for (const [{ properties }, wrap] of [
    [config, (part) => ({ planets: [bare], ...part })],
    [cache, (part) => ({ planets: [bare], cache: part })],
    [planet, (part) => ({ ...bare, ...part })],
    [regions, (part) => ({ ...bare, regions: part })],
    [color, (part) => ({ ...bare, color: part })],
    ...layer.oneOf.map((one) => [one, inLayer(one.properties.type.const)]),
  ]) {
    const good = Object.entries(properties).filter(([, row]) => "default" in row);
    const usual = wrap(Object.fromEntries(good.map(([name, row]) => [name, row.default])));
    assert.deepEqual(verdicts(usual), { schema: true, daemon: true }, JSON.stringify(usual));
    for (const [name, row] of [...Object.entries(properties), ["unknown", {}]]) {
      for (const wrong of [true, ...("maximum" in row ? [2 * row.maximum + 1] : [])]) {
        const bad = wrap({ [name]: wrong });
        assert.deepEqual(verdicts(bad), { schema: false, daemon: false }, JSON.stringify(bad));
      }
    }
  }
});
