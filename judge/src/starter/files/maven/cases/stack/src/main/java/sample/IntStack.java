package sample;

public class IntStack {
    // Write size(), push(int) and pop().
}
