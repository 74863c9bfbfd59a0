package sample;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class IntStackTest {
    private final IntStack stack = new IntStack();

    @Test
    void startsEmpty() {
        assertEquals(0, stack.size());
    }

    @Test
    void popsTheLastItem() {
        stack.push(1);
        stack.push(2);
        assertEquals(2, stack.pop());
    }

    @Test
    void refusesToPopNothing() {
        assertThrows(RuntimeException.class, stack::pop);
    }
}
