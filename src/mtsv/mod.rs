//! MTSV (draft-demosra-mtsv-01): sheets of tab-separated records, each after a form feed and its
//! name. There is no quoting: no field holds a tab, line feed, form feed or carriage return.

#[cfg(feature = "arrow")]
pub(crate) mod file;

pub(crate) const TAB: u8 = b'\t';
pub(crate) const LF: u8 = b'\n';
pub(crate) const FF: u8 = 0x0c;
pub(crate) const CR: u8 = b'\r';

/// The two lines that open a sheet.
pub(crate) fn heading<'a>(name: &str, header: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    format!("\x0c{name}\n{}\n", header.into_iter().collect::<Vec<_>>().join("\t")).into_bytes()
}

/// A tab, then the digits of each number below 1000, padded to four bytes; and how many count.
static SMALL: [([u8; 4], u8); 1000] = {
    let mut table = [([TAB, 0, 0, 0], 0); 1000];
    let mut number = 0;
    while number < 1000 {
        let digits = 1 + (number > 9) as usize + (number > 99) as usize;
        let (mut at, mut rest) = (digits, number);
        while at > 0 {
            table[number].0[at] = b'0' + (rest % 10) as u8;
            (at, rest) = (at - 1, rest / 10);
        }
        table[number].1 = digits as u8 + 1;
        number += 1;
    }
    table
};

/// Appends `separator`, then `number` in decimal.
#[inline(always)]
pub(crate) fn push_number(out: &mut Vec<u8>, separator: u8, number: u32) {
    if let Some(&(mut bytes, len)) = SMALL.get(number as usize) {
        let end = out.len() + usize::from(len);
        bytes[0] = separator;
        out.extend_from_slice(&bytes);
        out.truncate(end);
    } else {
        out.push(separator);
        out.extend_from_slice(Digits::of(number.into()).as_bytes());
    }
}

/// A number in decimal, kept in a form that is quick to append many times.
#[derive(Clone, Copy, Default)]
pub(crate) struct Digits {
    bytes: [u8; 24],
    len: usize,
}

impl Digits {
    pub(crate) fn of(mut number: u64) -> Self {
        let len = number.checked_ilog10().unwrap_or(0) as usize + 1;
        let mut bytes = [0; 24];
        for digit in bytes[..len].iter_mut().rev() {
            (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
        }
        Self { bytes, len }
    }

    fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    #[inline(always)]
    pub(crate) fn append_to(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.len;
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }
}
