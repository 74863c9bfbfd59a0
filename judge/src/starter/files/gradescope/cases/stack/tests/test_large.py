import unittest

from gradescope_utils.autograder_utils.decorators import visibility, weight
from stack import Stack


class TestLarge(unittest.TestCase):
    @weight(4)
    @visibility("after_published")
    def test_many(self):
        """A stack holds 1,000 items"""
        stack = Stack()
        for item in range(1000):
            stack.push(item)
        self.assertEqual(stack.size(), 1000)
