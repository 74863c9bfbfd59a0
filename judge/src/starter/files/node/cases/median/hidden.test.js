const assert = require("node:assert/strict");
const { test } = require("node:test");
const { median } = require("./median.js");

test("takes negative values", () => {
  assert.equal(median([-4321, -5, -1]), -5);
});
