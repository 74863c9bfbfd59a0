//! SplitMix64, kept here so that no dependency's update can change a generated case.

use std::ops::RangeInclusive;

pub struct Random {
    state: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// A number from a range that is not empty.
    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        let span = (range.end() - range.start()) as u64 + 1;
        // The remainder is taken in 64 bits so that 32-bit machines agree.
        range.start() + (self.next_bits() % span) as usize
    }

    /// True with the given chance in 100.
    pub fn percent(&mut self, chance: usize) -> bool {
        self.within(1..=100) <= chance
    }

    fn next_bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }
}
