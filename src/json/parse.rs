//! The parser: RFC 8259 text onto a [`Tape`], in one pass and without recursion.

use wide::u8x16;

use super::fault::MORE_TEXT;
use super::fault::{Fault, Problem};
use super::tape::{
    AWKWARD_NAME, AWKWARD_TEXT, ELEMENT, Entry, INDEXED, PADDED, PLAIN_INTEGER,
    PLAINLY_ONE_OR_MORE, STAND_IN, Tape, Type,
};
use super::{MAX_BYTES, MAX_DEPTH, Pointer, is_space, name, write};

/// How Python and JavaScript spell the floats that JSON lacks.
pub(super) const NON_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// Spreads the depths over the guesses, since objects within each other often share their names.
const DEPTH_MIX: u16 = 71;
const QUOTES_AND_COLON: usize = 3;

/// Boxed, so that the hot functions return in registers.
type Parsed<T> = Result<T, Box<Fault>>;

#[cold]
fn fault(problem: Problem, offset: usize) -> Box<Fault> {
    Box::new(Fault { problem, offset })
}

#[cold]
fn unexpected(bytes: &[u8], at: usize, expected: &'static str) -> Box<Fault> {
    Box::new(Fault::unexpected(bytes, at, expected))
}

/// An unescaped string in [`Tape::text`], and where the source goes on after it.
struct Unescaped {
    start: usize,
    len: usize,
    awkward: bool,
    next: usize,
}

impl Tape {
    /// Parses `bytes` onto a new tape.
    pub(crate) fn of(bytes: &[u8]) -> Parsed<Self> {
        let mut tape = Self::default();
        tape.parse(bytes).map(|()| tape)
    }

    /// Replaces what the tape holds with the value in `bytes`.
    pub(crate) fn parse(&mut self, bytes: &[u8]) -> Parsed<()> {
        if bytes.len() > MAX_BYTES {
            return Err(fault(Problem::TooLarge, 0));
        }
        let source = utf8(bytes)?;
        self.reset(source);
        let repeated = self.read(source)?;
        self.text.push_str(PADDED);
        match repeated {
            None => Ok(()),
            Some((object, member)) => {
                let name = write::quoted_units(self.node(member).name().units());
                let object = Pointer::to(self.node(object));
                Err(fault(Problem::Repeated { object, name }, self.node(member).offset()))
            }
        }
    }

    /// Returns the first object to open that repeats a name, and the member that does.
    fn read(&mut self, source: &str) -> Parsed<Option<(u32, u32)>> {
        let bytes = source.as_bytes();
        let mut repeated: Option<(u32, u32)> = None;
        let (mut at, mut depth) = (0, 0);
        // The open container, and how many children it has so far.
        let (mut parent, mut in_object, mut count) = (0, false, 0);
        // One bit for each name of the open object.
        let mut names = 0u64;
        // What the next name is guessed from: the name before it, and the depth.
        let mut context = 0u16;
        loop {
            let index = self.entries.len() as u32;
            let mut entry = Entry { index, parent, end: index + 1, ..Entry::BLANK };
            if in_object {
                if token(bytes, &mut at) != b'"' {
                    return Err(unexpected(bytes, at, "expected a name in double quotes"));
                }
                if let Some(guess) = self.guesses.find(context, bytes, at) {
                    let len = usize::from(guess.len);
                    (entry.name_start, entry.name_len) =
                        (at as u32 + 1, (len - QUOTES_AND_COLON) as u32);
                    entry.name_hash = guess.hash;
                    at += len;
                } else {
                    at = self.name(source, at, context, &mut entry)?;
                }
                context = entry.name_hash ^ (depth as u16).wrapping_mul(DEPTH_MIX);
                let bit = 1 << (u32::from(entry.name_hash) % u64::BITS);
                // All bits set means that the object must be searched for a repeated name.
                names = if names & bit == 0 { names | bit } else { u64::MAX };
            } else if depth > 0 {
                (entry.flags, entry.name_start) = (ELEMENT, count);
            }
            count += 1;

            let first = token(bytes, &mut at);
            let start = at;
            entry.start = start as u32;
            match first {
                b'"' => {
                    let string = self.string(source, at + 1)?;
                    entry.of_type = Type::String;
                    (entry.start, entry.len) = (string.start as u32, string.len as u32);
                    entry.flags |= if string.awkward { AWKWARD_TEXT } else { 0 };
                    at = string.next;
                }
                b'{' | b'[' => {
                    if depth == MAX_DEPTH {
                        return Err(fault(Problem::TooDeep, at));
                    }
                    self.depth = self.depth.max(depth + 1);
                    entry.of_type = if first == b'{' { Type::Object } else { Type::Array };
                    at += 1;
                    // In ASCII each closing bracket is two after its opening one.
                    if token(bytes, &mut at) == first + 2 {
                        at += 1;
                    } else {
                        // While a container is open, its `len` keeps its parent's count.
                        entry.len = count;
                        self.entries.push(entry);
                        (parent, in_object, count) = (index, first == b'{', 0);
                        self.open.push(std::mem::take(&mut names));
                        depth += 1;
                        continue;
                    }
                }
                b'-' | b'0'..=b'9' => {
                    at = match number(bytes, at, &mut entry.flags) {
                        Ok(end) => end,
                        Err(fault) => self.non_finite_number(bytes, at).ok_or(fault)?,
                    };
                    (entry.of_type, entry.len) = (Type::Number, (at - start) as u32);
                }
                b't' | b'f' => {
                    at = if first == b't' {
                        literal(bytes, at, b"true")
                    } else {
                        literal(bytes, at, b"false")
                    }?;
                    (entry.of_type, entry.len) = (Type::Boolean, (at - start) as u32);
                }
                b'n' => at = literal(bytes, at, b"null")?,
                _ => {
                    let end = self.non_finite_number(bytes, at);
                    at = end.ok_or_else(|| unexpected(bytes, at, "expected a value"))?;
                    (entry.of_type, entry.len) = (Type::Number, (at - start) as u32);
                }
            }
            self.entries.push(entry);

            loop {
                let next = token(bytes, &mut at);
                if depth == 0 {
                    if at < bytes.len() {
                        return Err(unexpected(bytes, at, MORE_TEXT));
                    }
                    return Ok(repeated);
                }
                at += 1;
                if next == b',' {
                    break;
                }
                if in_object && next != b'}' {
                    return Err(unexpected(bytes, at - 1, "expected a comma or `}`"));
                }
                if !in_object && next != b']' {
                    return Err(unexpected(bytes, at - 1, "expected a comma or `]`"));
                }
                let end = self.entries.len() as u32;
                let closed = &mut self.entries[parent as usize];
                closed.end = end;
                std::mem::swap(&mut closed.len, &mut count);
                let outer = closed.parent;
                // What follows a member does not depend on what that holds.
                context = !closed.name_hash;
                if names == u64::MAX
                    && let Some(member) = self.repeated_member(parent)
                    && repeated.is_none_or(|(object, _)| parent < object)
                {
                    repeated = Some((parent, member));
                }
                parent = outer;
                in_object = self.entries[parent as usize].of_type == Type::Object;
                names = self.open.pop().unwrap_or_default();
                depth -= 1;
            }
        }
    }

    /// Reads the name whose quote is at `start` into `entry`, and returns the offset after its colon.
    #[inline(always)]
    fn name(
        &mut self,
        source: &str,
        start: usize,
        context: u16,
        entry: &mut Entry,
    ) -> Parsed<usize> {
        let bytes = source.as_bytes();
        let name = self.string(source, start + 1)?;
        entry.name_hash = name::hash(self.text.as_bytes(), name.start, name.len);
        (entry.name_start, entry.name_len) = (name.start as u32, name.len as u32);
        entry.flags = if name.awkward { AWKWARD_NAME } else { 0 };
        let mut at = name.next;
        if token(bytes, &mut at) != b':' {
            return Err(unexpected(bytes, at, "expected a colon after the name"));
        }
        // An escape, or a space before the colon, would make it longer than this.
        let span = start..at + 1;
        if name.start == start + 1 && span.len() == name.len + QUOTES_AND_COLON {
            self.guesses.learn(context, bytes, span, entry.name_hash);
        }
        Ok(at + 1)
    }

    /// The offset after the `NaN` or `Infinity` at `at`, if there is one and the parse allows it.
    #[cold]
    fn non_finite_number(&mut self, bytes: &[u8], at: usize) -> Option<usize> {
        let rest = bytes.get(at..)?;
        let word = NON_FINITE.iter().find(|word| rest.starts_with(word.as_bytes()))?;
        self.non_finite.as_mut()?.push(at);
        Some(at + word.len())
    }

    #[inline(always)]
    fn string(&mut self, source: &str, start: usize) -> Parsed<Unescaped> {
        let stop = plain_end(source.as_bytes(), start);
        if source.as_bytes().get(stop) == Some(&b'"') {
            return Ok(Unescaped { start, len: stop - start, awkward: false, next: stop + 1 });
        }
        self.unescape(source, start, stop)
    }

    #[inline(never)]
    fn unescape(&mut self, source: &str, mut from: usize, mut at: usize) -> Parsed<Unescaped> {
        let bytes = source.as_bytes();
        let start = self.text.len();
        let mut awkward = false;
        loop {
            self.text.push_str(&source[from..at]);
            match bytes.get(at) {
                Some(b'"') => {
                    let len = self.text.len() - start;
                    return Ok(Unescaped { start, len, awkward, next: at + 1 });
                }
                Some(b'\\') => {}
                Some(_) => {
                    let what = "a line break or control character in a string; escape it";
                    return Err(fault(Problem::Syntax(what), at));
                }
                None => return Err(fault(Problem::Unfinished, at)),
            }
            let code;
            (code, from) = escape(bytes, at)?;
            awkward |= matches!(code, 0x09 | 0x0A | 0x0C | 0x0D | 0xD800..0xE000);
            let char = char::from_u32(code).or_else(|| {
                self.stand_ins.push(self.text.len() as u32);
                char::from_u32(code + STAND_IN)
            });
            self.text.extend(char);
            at = plain_end(bytes, from);
        }
    }

    /// A member of `object` whose name an earlier one has. Indexes the object if it is large.
    #[inline(never)]
    fn repeated_member(&mut self, object: u32) -> Option<u32> {
        let node = self.node(object);
        if node.len() > INDEXED as usize {
            return self.index_members(object);
        }
        let mut seen = [0u64; 16];
        for member in node.children() {
            let hash = member.name_hash();
            let (word, bit) = (&mut seen[usize::from(hash >> 12)], 1 << (hash & 63));
            if *word & bit != 0 {
                let mut earlier = node.children().take_while(|each| each.index() < member.index());
                if earlier.any(|each| each.name_hash() == hash && each.name() == member.name()) {
                    return Some(member.index());
                }
            }
            *word |= bit;
        }
        None
    }

    #[cold]
    fn index_members(&mut self, object: u32) -> Option<u32> {
        let mut sorted = std::mem::take(&mut self.sorted);
        let start = sorted.len();
        sorted.extend(self.node(object).children().map(|member| member.index()));
        sorted[start..].sort_by(|&a, &b| {
            let (a, b) = (self.node(a), self.node(b));
            (a.name_hash().cmp(&b.name_hash()))
                .then_with(|| a.name().as_bytes().cmp(b.name().as_bytes()))
                .then_with(|| a.name().units().cmp(b.name().units()))
        });
        let twice = |pair: &&[u32]| self.node(pair[0]).name() == self.node(pair[1]).name();
        let repeated = sorted[start..].windows(2).filter(twice).map(|pair| pair[1]).min();
        self.entries[object as usize].start = start as u32;
        self.sorted = sorted;
        repeated
    }
}

fn utf8(bytes: &[u8]) -> Parsed<&str> {
    #[cfg(feature = "arrow")]
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return Ok(text);
    }
    str::from_utf8(bytes).map_err(|error| match error.error_len() {
        None => fault(Problem::Unfinished, error.valid_up_to()),
        Some(_) => fault(Problem::Encoding, error.valid_up_to()),
    })
}

/// Moves `at` to the next token and returns its first byte; 0 at the end of the text.
#[inline(always)]
fn token(bytes: &[u8], at: &mut usize) -> u8 {
    loop {
        match bytes.get(*at) {
            Some(&byte) if byte > b' ' || !is_space(byte) => return byte,
            Some(_) => *at += 1,
            None => return 0,
        }
    }
}

/// The offset of the first quote, backslash or control character from `at` on, or of the end.
/// Strings are mostly short, so one vector of 16 bytes, which SSE2 and NEON both have, beats a call to
/// a wider search.
#[inline(always)]
pub(super) fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let chunk = u8x16::new(chunk);
        let is = |byte| chunk.simd_eq(u8x16::splat(byte));
        let is_control = chunk.min(u8x16::splat(b' ' - 1)).simd_eq(chunk);
        let stops = (is(b'"') | is(b'\\') | is_control).to_bitmask();
        if stops != 0 {
            return at + stops.trailing_zeros() as usize;
        }
        at += size_of_val(&chunk);
    }
    while bytes.get(at).is_some_and(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        at += 1;
    }
    at
}

/// The code point that the escape at `at` stands for, and the offset after it.
fn escape(bytes: &[u8], at: usize) -> Parsed<(u32, usize)> {
    let simple = match bytes.get(at + 1) {
        Some(&same @ (b'"' | b'\\' | b'/')) => same,
        Some(b'b') => 0x08,
        Some(b'f') => 0x0C,
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        Some(b'u') => {
            let high = hex(bytes, at + 2)?;
            if (0xD800..0xDC00).contains(&high)
                && bytes[at + 6..].starts_with(b"\\u")
                && let Ok(low @ 0xDC00..0xE000) = hex(bytes, at + 8)
            {
                return Ok((0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), at + 12));
            }
            return Ok((high, at + 6));
        }
        Some(_) => {
            return Err(fault(Problem::Syntax("an unknown escape; write a backslash as \\\\"), at));
        }
        None => return Err(fault(Problem::Unfinished, at + 1)),
    };
    Ok((simple.into(), at + 2))
}

fn hex(bytes: &[u8], from: usize) -> Parsed<u32> {
    (from..from + 4).try_fold(0, |code, at| {
        let byte = *bytes.get(at).ok_or_else(|| fault(Problem::Unfinished, at))?;
        let digit = char::from(byte).to_digit(16);
        let bad = || fault(Problem::Syntax("expected four hexadecimal digits after \\u"), at);
        Ok(code * 16 + digit.ok_or_else(bad)?)
    })
}

#[inline(always)]
fn digits(bytes: &[u8], from: usize) -> Parsed<usize> {
    let mut at = from;
    // The end of a loop over single digits would often be mispredicted.
    if let Some(&chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let values = u8x16::new(chunk) - u8x16::splat(b'0');
        at += values.min(u8x16::splat(9)).simd_eq(values).to_bitmask().trailing_ones() as usize;
    }
    while bytes.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    if at == from { Err(unexpected(bytes, at, "expected a digit")) } else { Ok(at) }
}

/// Returns the offset after the number at `start`, and adds to `flags` what its spelling tells.
#[inline(always)]
fn number(bytes: &[u8], start: usize, flags: &mut u8) -> Parsed<usize> {
    let first = start + usize::from(bytes[start] == b'-');
    let mut at = digits(bytes, first)?;
    if bytes[first] == b'0' && at > first + 1 {
        return Err(fault(Problem::Syntax("a number with a leading zero; quote it"), first));
    }
    let mut plainness = if bytes[start] > b'0' { PLAINLY_ONE_OR_MORE } else { 0 };
    if bytes.get(at) == Some(&b'.') {
        at = digits(bytes, at + 1)?;
    } else {
        plainness |= PLAIN_INTEGER;
    }
    if let Some(b'e' | b'E') = bytes.get(at) {
        return digits(bytes, at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))));
    }
    *flags |= plainness;
    Ok(at)
}

#[inline(always)]
fn literal(bytes: &[u8], at: usize, word: &[u8]) -> Parsed<usize> {
    if bytes[at..].starts_with(word) {
        Ok(at + word.len())
    } else if word.starts_with(&bytes[at..]) {
        Err(fault(Problem::Unfinished, bytes.len()))
    } else {
        Err(unexpected(bytes, at, "expected a value"))
    }
}
