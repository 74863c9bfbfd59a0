import unittest

from gradescope_utils.autograder_utils.decorators import number, weight
from stack import Stack


class TestStack(unittest.TestCase):
    @weight(2)
    @number("1")
    def test_new(self):
        """A new stack is empty"""
        self.assertEqual(Stack().size(), 0)

    @weight(4)
    @number("2")
    def test_order(self):
        """The last item in is the first out"""
        stack = Stack()
        stack.push(1)
        stack.push(2)
        self.assertEqual(stack.pop(), 2)
