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

/// JSON Lines with the members of each object sorted, numbers as they are spelled, and
/// strings and names in one spelling.
#[allow(dead_code)]
pub fn sorted(lines: &str) -> Vec<String> {
    fn read(rest: &mut &str) -> String {
        *rest = rest.trim_start();
        let open = rest.as_bytes()[0];
        if open != b'{' && open != b'[' {
            let mut end = 1;
            while end < rest.len()
                && !(if open == b'"' { &b"\""[..] } else { b",]} " })
                    .contains(&rest.as_bytes()[end])
            {
                end += if rest.as_bytes()[end] == b'\\' { 2 } else { 1 };
            }
            let (scalar, after) = rest.split_at(end + usize::from(open == b'"'));
            *rest = after;
            return unescaped(scalar);
        }
        let mut parts = Vec::new();
        while !rest.starts_with([']', '}']) {
            *rest = rest[1..].trim_start();
            if !rest.starts_with([']', '}']) {
                let mut part = read(rest);
                if open == b'{' {
                    *rest = &rest.trim_start()[1..];
                    part = format!("{part}:{}", read(rest));
                }
                parts.push(part);
                *rest = rest.trim_start();
            }
        }
        *rest = &rest[1..];
        if open == b'{' {
            parts.sort();
        }
        format!("{}{}{}", open as char, parts.join(","), (open + 2) as char)
    }
    lines.lines().filter(|line| !line.trim().is_empty()).map(|mut line| read(&mut line)).collect()
}

fn unescaped(scalar: &str) -> String {
    let (mut units, mut chars) = (Vec::new(), scalar.chars());
    while let Some(char) = chars.next() {
        match if char == '\\' { chars.next() } else { None } {
            Some('u') => units.push(
                u16::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16).unwrap(),
            ),
            Some(letter) => {
                units.push("btn.fr".find(letter).map_or(letter as u16, |at| at as u16 + 8))
            }
            None => units.extend(char.encode_utf16(&mut [0; 2]).iter()),
        }
    }
    let spell = |unit: Result<char, _>| {
        unit.map_or_else(|lone| format!("{lone:?}"), |it| it.escape_debug().to_string())
    };
    char::decode_utf16(units).map(spell).collect()
}
