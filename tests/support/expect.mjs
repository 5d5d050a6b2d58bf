import assert from "node:assert/strict";

/** For numbers, or arrays of them. */
export function near(actual, expected, tolerance) {
  const [got, wanted] = [[actual].flat(2), [expected].flat(2)];
  assert.equal(got.length, wanted.length);
  got.forEach((value, k) => {
    if (!(Math.abs(value - wanted[k]) <= tolerance)) {
      assert.fail(`[${k}] is ${value}, not within ${tolerance} of ${wanted[k]}`);
    }
  });
}

export function assertProblem(response, status, detail) {
  assert.equal(response.status, status, String(response.body));
  assert.equal(response.headers["content-type"], "application/problem+json");
  assert.equal(response.headers["cache-control"], "no-store");
  assert.equal(response.headers["content-encoding"], undefined);
  const problem = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(response.body));
  assert.equal(problem.status, status);
  assert.match(problem.detail, detail);
}

export const range = (count, make = (k) => k) => Array.from({ length: count }, (_, k) => make(k));

/** Uniform in [0, 1), and the same on every run. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
