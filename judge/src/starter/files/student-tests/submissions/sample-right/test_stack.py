from stack import Stack


def test_the_last_item_in_is_the_first_out():
    stack = Stack()
    stack.push(1)
    stack.push(2)
    assert stack.pop() == 2


def test_pop_removes_the_item():
    stack = Stack()
    stack.push(1)
    stack.pop()
    assert stack.size() == 0
