package sample;

import java.util.ArrayDeque;

public class IntStack {
    private final ArrayDeque<Integer> items = new ArrayDeque<>();

    public int size() {
        return items.size();
    }

    public void push(int item) {
        items.addLast(item);
    }

    public int pop() {
        return items.removeLast();
    }
}
