//! Arithmetic on numbers as they are written. A float would call `0.1000000000000000055` equal to
//! `0.1` and could not hold `1e400`.

use std::cmp::Ordering;

use num_bigint::BigUint;

/// A number as `0.DIGITS × 10^magnitude`, borrowed from its spelling.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decimal<'a> {
    negative: bool,
    /// From the first digit that is not 0 to the last; a decimal point may lie among them.
    significant: &'a [u8],
    magnitude: i128,
}

impl<'a> Decimal<'a> {
    /// `spelling` must be a JSON number.
    pub(crate) fn new(spelling: &'a [u8]) -> Self {
        let negative = spelling.first() == Some(&b'-');
        let unsigned = &spelling[usize::from(negative)..];
        let end = unsigned.iter().position(|byte| byte | 0x20 == b'e').unwrap_or(unsigned.len());
        let (mantissa, exponent) = unsigned.split_at(end);
        let counts = |byte: &u8| *byte > b'0';
        let (Some(first), Some(last)) =
            (mantissa.iter().position(counts), mantissa.iter().rposition(counts))
        else {
            return Self { negative: false, significant: &[], magnitude: 0 };
        };
        let point = mantissa.iter().position(|&byte| byte == b'.').unwrap_or(mantissa.len());
        let size = exponent
            .iter()
            .filter(|byte| byte.is_ascii_digit())
            .fold(0i128, |size, digit| (size * 10 + i128::from(digit - b'0')).min(i128::MAX / 100));
        let magnitude = point as i128 - first as i128
            + i128::from(first > point)
            + if exponent.contains(&b'-') { -size } else { size };
        Self { negative, significant: &mantissa[first..=last], magnitude }
    }

    fn digits(self) -> impl Iterator<Item = u8> + 'a {
        self.significant.iter().filter(|&&byte| byte != b'.').map(|byte| byte - b'0')
    }

    fn sign(self) -> i8 {
        if self.negative { -1 } else { i8::from(!self.significant.is_empty()) }
    }

    /// The power of ten of the last significant digit.
    fn scale(self) -> i128 {
        self.magnitude - self.digits().count() as i128
    }

    pub(crate) fn is_integer(self) -> bool {
        self.scale() >= 0
    }

    /// The number, if it is an integer of at most 38 digits.
    pub(crate) fn to_integer(self) -> Option<i128> {
        (self.is_integer() && self.magnitude <= 38).then(|| {
            let digits = self.digits().fold(0, |sum, digit| sum * 10 + i128::from(digit));
            digits * 10i128.pow(self.scale() as u32) * i128::from(self.sign())
        })
    }

    pub(crate) fn compare(self, other: Decimal<'_>) -> Ordering {
        self.sign().cmp(&other.sign()).then_with(|| {
            let size = self
                .magnitude
                .cmp(&other.magnitude)
                .then_with(|| self.digits().cmp(other.digits()));
            if self.negative { size.reverse() } else { size }
        })
    }

    /// Whether dividing by `divisor`, which is not zero, gives an integer.
    pub(crate) fn is_multiple_of(self, divisor: Decimal<'_>) -> bool {
        let zeros = self.scale() - divisor.scale();
        if self.sign() == 0 || zeros < 0 {
            return self.sign() == 0;
        }
        // Zeros only bring factors of 2 and 5, and the divisor has fewer than 4 of each per digit.
        let zeros = zeros.min(4 * divisor.significant.len() as i128) as usize;
        let digits = self.digits().chain(std::iter::repeat_n(0, zeros));
        if divisor.significant.len() <= 18 {
            let divisor = divisor.digits().fold(0, |sum, digit| sum * 10 + u64::from(digit));
            return digits.fold(0, |rest, digit| (rest * 10 + u64::from(digit)) % divisor) == 0;
        }
        let divisor = divisor.digits().fold(BigUint::ZERO, |sum, digit| sum * 10u8 + digit);
        digits.fold(BigUint::ZERO, |rest, digit| (rest * 10u8 + digit) % &divisor) == BigUint::ZERO
    }

    /// Feeds `hasher` the same for every spelling of one number.
    pub(super) fn hash(self, hasher: &mut impl std::hash::Hasher) {
        hasher.write_i8(self.sign());
        hasher.write_i128(self.magnitude);
        self.digits().for_each(|digit| hasher.write_u8(digit));
    }
}
