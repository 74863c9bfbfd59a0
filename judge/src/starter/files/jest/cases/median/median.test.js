const { median } = require("./median.js");

test("takes the only value", () => {
  expect(median([7])).toBe(7);
});

test("sorts the values", () => {
  expect(median([10, 2, 9])).toBe(9);
});
