const { median } = require("./median.js");

test("takes negative values", () => {
  expect(median([-4321, -5, -1])).toBe(-5);
});
