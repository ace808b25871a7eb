//! Seeded random JSON texts, full of what is hard to carry.

use fastrand::Rng;

const NAMES: [&str; 12] =
    ["a", "b", "id", "0", "", "_x", "a.b", "p/q~", "é", r"t\tab", "tab", r"\ud800"];
const SCALARS: [&str; 22] = [
    "null",
    "true",
    "false",
    "0",
    "-0",
    "7",
    "1.50",
    "1E5",
    "-2e-3",
    "1e400",
    "12345678901234567890123",
    r#""""#,
    r#""two words""#,
    r#""日本語 🙂""#,
    r#""a\nb""#,
    r#""a\tb\fc\n""#,
    r#""a\r\nb\nc""#,
    r#""\r\r\n""#,
    r#""a\rb""#,
    r#""q\"\\\/\u0000""#,
    r#""x\ud83d""#,
    r#""=1+1""#,
];

pub fn value(rng: &mut Rng, depth: usize) -> String {
    match rng.usize(..if depth == 0 { 1 } else { 3 }) {
        0 => SCALARS[rng.usize(..SCALARS.len())].into(),
        1 => {
            let elements: Vec<_> = (0..rng.usize(..4)).map(|_| value(rng, depth - 1)).collect();
            format!("[{}]", elements.join(","))
        }
        _ => object(rng, depth),
    }
}

pub fn object(rng: &mut Rng, depth: usize) -> String {
    let mut names = NAMES;
    rng.shuffle(&mut names);
    let names = &names[..rng.usize(..5)];
    let members: Vec<_> =
        names.iter().map(|name| format!("\"{name}\":{}", value(rng, depth - 1))).collect();
    format!("{{{}}}", members.join(","))
}
