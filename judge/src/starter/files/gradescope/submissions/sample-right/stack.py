class Stack:
    def __init__(self) -> None:
        self.items: list[int] = []

    def size(self) -> int:
        return len(self.items)

    def push(self, item: int) -> None:
        self.items.insert(0, item)

    def pop(self) -> int:
        return self.items.pop(0)
