/// The middle one of an odd number of values.
pub fn median(mut values: Vec<i32>) -> i32 {
    values.sort();
    values[values.len() / 2]
}
