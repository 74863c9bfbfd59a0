use median::median;

#[test]
fn takes_negative_values() {
    assert_eq!(median(vec![-5, -4321, -1]), -5);
}
