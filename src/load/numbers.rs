//! Whole numbers between separators, read as fast as big maps need.
//!
//! `atoi_simd` reads the digits, in half the time that `str::parse` takes. This command times the choices:
//!
//! ```text
//! cargo run --manifest-path benches/.peers/numbers/Cargo.toml --profile numbers --target-dir target/yardstick
//! ```

/// Adds the numbers to `items`, until there are more than `most`. A `separator` of space means any white space, and
/// a trailing one is allowed. Fails with the offset of the first thing that is not a number, that `convert` refuses, or
/// that has no separator after it.
#[inline]
pub(super) fn scan<T>(
    text: &[u8],
    separator: u8,
    items: &mut Vec<T>,
    most: usize,
    convert: impl Fn(i64) -> Option<T>,
) -> Result<(), usize> {
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() && items.len() <= most {
        let offset = text.len() - rest.len();
        let (number, length) = atoi_simd::parse_prefix::<i64, false, false>(rest).map_err(|_| offset)?;
        items.push(convert(number).ok_or(offset)?);
        rest = after_separator(&rest[length..], separator).ok_or(offset)?.trim_ascii_start();
    }
    Ok(())
}

/// What follows the separator that `text` starts with, white space aside. The end of the text counts as one.
#[inline]
fn after_separator(text: &[u8], separator: u8) -> Option<&[u8]> {
    match text {
        // Nearly every number ends so.
        [first, rest @ ..] if *first == separator => Some(rest),
        [first, rest @ ..] if separator == b' ' => first.is_ascii_whitespace().then_some(rest),
        _ => match text.trim_ascii_start() {
            [] => Some(&[]),
            [first, rest @ ..] => (*first == separator).then_some(rest),
        },
    }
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

    /// Runs of short numbers, between runs of long and negative ones.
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
        assert_eq!(all("1 2-3", b' '), Err(2));
        assert_eq!(all("1,99999999999999999999999", b','), Err(2));
        for before in 30..100 {
            assert_eq!(all(&format!("{},{}", "1,".repeat(before), "1,".repeat(99)), b','), Err(2 * before));
        }
    }
}
