use median::median;

#[test]
fn takes_the_only_value() {
    assert_eq!(median(vec![7]), 7);
}

#[test]
fn sorts_the_values() {
    assert_eq!(median(vec![10, 2, 9]), 9);
}
