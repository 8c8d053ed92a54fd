//! Whole numbers between separators, read as fast as big maps need.

/// Hands each number to `take`. A `separator` of space means any white space; a trailing one is allowed.
/// Fails with the offset of the first thing that is not a number, or that `take` refused.
#[inline]
pub(super) fn scan(text: &[u8], separator: u8, mut take: impl FnMut(i64) -> bool) -> Result<(), usize> {
    let past_space = |at: usize| at + text[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    let mut at = 0;
    while let Some(&first) = text.get(at) {
        if first.is_ascii_whitespace() {
            at += 1;
            continue;
        }
        let start = at;
        at += usize::from(first == b'-');
        let (value, length) = digits(&text[at..]);
        if length == 0 || !take(if first == b'-' { -value } else { value }) {
            return Err(start);
        }
        at += length;
        if text.get(at) == Some(&separator) {
            at += 1;
            continue;
        }
        let next = past_space(at);
        at = match text.get(next) {
            None => next,
            Some(&byte) if byte == separator => next + 1,
            Some(_) if separator == b' ' && next > at => next,
            Some(_) => return Err(start),
        };
    }
    Ok(())
}

/// The value of the leading digits, and how many there are.
#[inline]
fn digits(text: &[u8]) -> (i64, usize) {
    // Up to seven digits are read at once: numbers of mixed lengths would defeat the branch predictor.
    if let Some(eight) = text.first_chunk::<8>() {
        let values = u64::from_le_bytes(*eight) ^ 0x3030_3030_3030_3030;
        let not_digits = (values.wrapping_add(0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080;
        let length = not_digits.trailing_zeros() as usize / 8;
        if (1..8).contains(&length) {
            let aligned = values << (64 - 8 * length);
            let pairs = (aligned * 10 + (aligned >> 8)) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
            return (((fours & 0xffff) * 10_000 + (fours >> 32)) as i64, length);
        }
    }
    let leading = text.iter().take_while(|byte| byte.is_ascii_digit());
    leading.fold((0, 0), |(value, length), byte| {
        (value.saturating_mul(10).saturating_add(i64::from(byte - b'0')), length + 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str, separator: u8) -> Result<Vec<i64>, usize> {
        let mut numbers = Vec::new();
        scan(text.as_bytes(), separator, |number| {
            numbers.push(number);
            true
        })?;
        Ok(numbers)
    }

    #[test]
    fn numbers_of_every_length_are_read() {
        let mut random = fastrand::Rng::with_seed(2);
        let numbers: Vec<i64> = (0..5000).map(|_| random.i64(..) >> random.u32(20..64)).collect();
        let words: Vec<String> = numbers.iter().map(i64::to_string).collect();
        for (joint, separator) in [(",", b','), (" ,\r\n", b','), (" ", b' '), ("\t ", b' ')] {
            assert_eq!(all(&words.join(joint), separator), Ok(numbers.clone()));
        }
    }

    #[test]
    fn faults_are_placed() {
        assert_eq!(all("1,2 3,4,5,6,7", b','), Err(2));
        assert_eq!(all("1,,3,4,5,6,7", b','), Err(2));
        assert_eq!(all("1 2é 3 4 5 6", b' '), Err(2));
        assert_eq!(all("1 - 3", b' '), Err(2));
    }
}
