//! This module parses whole numbers between separators, as fast as big maps need.
//!
//! On numbers of mixed length, which real maps have, this takes about a quarter less time than the fastest crate. This
//! command times it beside the crates:
//!
//! ```text
//! cargo run --manifest-path benches/.peers/numbers/Cargo.toml --profile numbers --target-dir target/yardstick
//! ```

/// Adds the numbers to `items`, until there are more than `most`. A `separator` of space means any white space, and
/// a trailing one is allowed. Fails with the offset of the first thing that is not a number, or that `convert` refuses.
/// `convert` must accept all numbers from 0 of up to eight digits.
///
/// The ends of all the numbers in 64 bytes are found at once, so that reading one need not wait for the one before.
#[inline]
pub(super) fn scan<T: Copy + Default>(
    text: &[u8],
    separator: u8,
    items: &mut Vec<T>,
    most: usize,
    convert: impl Fn(i64) -> Option<T>,
) -> Result<(), usize> {
    // Where the digits now being passed began, and whether a minus came before them.
    let mut start = 0;
    let mut is_negative = false;
    // Where a number starts that has been followed by white space, and still waits for its separator.
    let mut unseparated = None;
    for offset in (0..=text.len()).step_by(64) {
        if items.len() > most {
            break;
        }
        let mut ends = mask(&text[offset..], |byte| !byte.is_ascii_digit());
        // Each number is read as the eight bytes that end with it, so the block needs eight bytes before it.
        let window = offset.checked_sub(8).and_then(|before| text[before..].first_chunk::<72>());
        if let Some(window) = window.filter(|_| !is_negative && unseparated.is_none())
            && ends == mask(&window[8..], |byte| byte == separator)
            && are_short_numbers(ends, offset - start)
        {
            let mut found = [T::default(); 32];
            let count = ends.count_ones() as usize;
            start = short_numbers(window, ends, offset - start, &mut found, &convert) + offset;
            items.extend_from_slice(&found[..count]);
            continue;
        }
        // Anything else in the block, such as a line's end or a minus, takes this slower way.
        while ends != 0 {
            let end = offset + take_lowest(&mut ends);
            let byte = text.get(end).copied().unwrap_or(b' ');
            let place = start - usize::from(is_negative);
            if end > start {
                let value = match end - start {
                    length @ ..=8 if end >= 8 => short_value(&text[end - 8..end], length),
                    _ => text[start..end]
                        .iter()
                        .fold(0_i64, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into())),
                };
                let item = convert(if is_negative { -value } else { value }).filter(|_| unseparated.is_none());
                items.push(item.ok_or(unseparated.unwrap_or(place))?);
                is_negative = false;
                match byte {
                    _ if byte == separator => {}
                    _ if byte.is_ascii_whitespace() => unseparated = (separator != b' ').then_some(place),
                    _ => return Err(place),
                }
            } else {
                match byte {
                    _ if is_negative => return Err(place),
                    b'-' => is_negative = true,
                    _ if byte.is_ascii_whitespace() => {}
                    _ if byte == separator && unseparated.is_some() => unseparated = None,
                    _ => return Err(place),
                }
            }
            start = end + 1;
        }
    }
    Ok(())
}

/// Reads a block of which [`are_short_numbers`] holds, after eight bytes of the one before. Returns where in the
/// block the next number starts.
#[inline(never)]
fn short_numbers<T: Default>(
    window: &[u8; 72],
    mut ends: u64,
    carried: usize,
    found: &mut [T; 32],
    convert: impl Fn(i64) -> Option<T>,
) -> usize {
    let mut start = carried.wrapping_neg();
    for item in found.iter_mut().take(ends.count_ones() as usize) {
        let end = take_lowest(&mut ends);
        *item = convert(short_value(&window[end..end + 8], end.wrapping_sub(start))).unwrap_or_default();
        start = end + 1;
    }
    start
}

#[inline]
fn take_lowest(bits: &mut u64) -> usize {
    let index = bits.trailing_zeros() % 64;
    *bits &= bits.wrapping_sub(1);
    index as usize
}

/// Whether one to eight digits come before each of the `ends`, if `carried` digits come before the block.
#[inline]
fn are_short_numbers(ends: u64, carried: usize) -> bool {
    let nine_digits = (1..9).fold(!ends, |run, shift| run & !ends >> shift);
    ends & ends << 1 == 0 && nine_digits == 0 && (1..=8).contains(&(carried + ends.trailing_zeros() as usize))
}

/// Returns a bit for each of the first 64 bytes that is `wanted`, and one for the end of a shorter text.
#[inline]
fn mask(text: &[u8], wanted: impl Fn(u8) -> bool) -> u64 {
    let Some(block) = text.first_chunk::<64>() else {
        return text.iter().rev().fold(1, |bits, &byte| bits << 1 | u64::from(wanted(byte)));
    };
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(wanted(byte)));
    // The product gathers the lowest bit of each of eight bytes in the top one.
    let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

/// Parses the last `length` of eight bytes at once (SWAR). A loop over numbers of mixed lengths would defeat the branch
/// predictor.
#[inline]
fn short_value(eight: &[u8], length: usize) -> i64 {
    let digits = eight.try_into().map_or(0, u64::from_le_bytes) & 0x0f0f_0f0f_0f0f_0f0f << (64 - 8 * length);
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    // The mask changes nothing, but lets the compiler drop the caller's check of the range.
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32 & 0x07ff_ffff) as i64
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn all(text: &str, separator: u8) -> Result<Vec<i64>, usize> {
        let mut numbers = Vec::new();
        scan(text.as_bytes(), separator, &mut numbers, usize::MAX, Some)?;
        Ok(numbers)
    }

    /// Runs of short numbers, which are read a block at a time, between runs of long and negative ones.
    fn numbers() -> impl Strategy<Value = Vec<i64>> {
        let short = (0..100_000_000_i64, 0..27).prop_map(|(number, shift)| number >> shift);
        let long = (-i64::MAX..=i64::MAX, 0..64).prop_map(|(number, shift)| number >> shift);
        vec(prop_oneof![vec(short, 0..100), vec(long, 0..10)], 0..6).prop_map(|runs| runs.concat())
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn numbers_of_every_length_are_read(numbers in numbers()) {
            let words: Vec<String> = numbers.iter().map(i64::to_string).collect();
            for (joint, separator) in [(",", b','), (" ,\r\n", b','), (" ", b' '), ("\t ", b' ')] {
                prop_assert_eq!(all(&words.join(joint), separator), Ok(numbers.clone()));
            }
        }
    }

    #[test]
    fn faults_are_placed() {
        assert_eq!(all("1,2 3,4,5,6,7", b','), Err(2));
        assert_eq!(all("1,,3,4,5,6,7", b','), Err(2));
        assert_eq!(all("1 2é 3 4 5 6", b' '), Err(2));
        assert_eq!(all("1 - 3", b' '), Err(2));
        for before in 30..100 {
            assert_eq!(all(&format!("{},{}", "1,".repeat(before), "1,".repeat(99)), b','), Err(2 * before));
        }
    }
}
