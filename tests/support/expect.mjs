// Assertions that show their values when they fail, and helpers that make expected values.
import assert from "node:assert/strict";

/** The assertions that this makes take an optional text, which starts their message. */
const comparison = (relation, holds) => (actual, bound, context) => {
  if (holds(actual, bound)) return;
  assert.fail(`${context ? `${context}: ` : ""}${actual} is not ${relation} ${bound}`);
};

export const assertAbove = comparison("above", (actual, bound) => actual > bound);
export const assertBelow = comparison("below", (actual, bound) => actual < bound);
export const assertAtLeast = comparison("at least", (actual, bound) => actual >= bound);
export const assertAtMost = comparison("at most", (actual, bound) => actual <= bound);

/** Compares numbers, or arrays of them. */
export function near(actual, expected, tolerance) {
  const [got, wanted] = [[actual].flat(2), [expected].flat(2)];
  assert.equal(got.length, wanted.length);
  got.forEach((value, k) => {
    if (!(Math.abs(value - wanted[k]) <= tolerance)) {
      assert.fail(`[${k}] is ${value}, not within ${tolerance} of ${wanted[k]}`);
    }
  });
}

/** The response must be an RFC 9457 problem, whose `detail` matches the pattern. */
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

/** The MINSTD generator: uniform in [0, 1), and the same on every run. */
export function seeded(seed) {
  const [MULTIPLIER, MODULUS] = [48271, 2 ** 31 - 1];
  let state = seed;
  return () => {
    state = (state * MULTIPLIER) % MODULUS;
    return state / MODULUS;
  };
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
