//! Which strings a spreadsheet would run as formulas.

/// The characters that begin a formula. East Asian versions of Excel also take the full-width forms.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[inline]
pub(super) fn is_formula(text: &str) -> bool {
    match text.as_bytes().first() {
        // This settles nearly every string.
        None | Some(b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'/') => false,
        Some(b'\t' | b'\r') => true,
        Some(_) => {
            let text = text.trim();
            text.starts_with(FORMULA_SIGNS) && !is_signed_number(text)
        }
    }
}

/// Whether `text` is a sign and a number, such as `-12.50`, `+1,200` or `-3e-5`. A spreadsheet has
/// nothing to run in that, and a guard would make it no number to every other tool.
fn is_signed_number(text: &str) -> bool {
    let Some(unsigned) = text.strip_prefix(['+', '-']) else { return false };
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let is_digits = |part: &str, separators: &[u8]| {
        part.bytes().any(|byte| byte.is_ascii_digit())
            && part.bytes().all(|byte| byte.is_ascii_digit() || separators.contains(&byte))
    };
    is_digits(mantissa, b".,") && is_digits(exponent, b"")
}
