/// The middle one of an odd number of values.
pub fn median(values: Vec<i32>) -> i32 {
    values[values.len() / 2]
}
