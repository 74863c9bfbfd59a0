const assert = require("node:assert/strict");
const { test } = require("node:test");
const { median } = require("./median.js");

test("takes the only value", () => {
  assert.equal(median([7]), 7);
});

test("sorts the values", () => {
  assert.equal(median([10, 2, 9]), 9);
});
