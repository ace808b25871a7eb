//! What a conversion returns: [`Tables`] of [`Sheet`]s of [`Record`]s.

use std::{fmt, io};

use crate::Pointer;
use crate::layout::Table;

/// The sheets that a conversion gave records, and what it could not carry.
///
/// It is displayed as an MTSV file.
///
/// ```
/// let tables = living_memory::convert(["{}"], br#"{"title": "t", "type": "object"}"#, 0)?;
/// assert_eq!(tables.to_string(), "\x0ct\n_input value\n0\n");
/// # Ok::<(), living_memory::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tables {
    sheets: Vec<Sheet>,
    not_carried: Vec<Pointer>,
}

impl Tables {
    pub(super) fn new(sheets: Vec<Sheet>, not_carried: Vec<Pointer>) -> Self {
        Self { sheets, not_carried }
    }

    /// The sheets that have a record, in the order of their places.
    ///
    /// ```
    /// let tables = living_memory::convert([r#""a\nb""#], br#"{"title": "t"}"#, 0)?;
    /// let names: Vec<_> = tables.sheets().iter().map(|sheet| sheet.name()).collect();
    /// assert_eq!(names, ["_instances", "_runs"]);
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    /// Each string or name that lost a character which MTSV cannot hold, as `/POSITION/path`.
    ///
    /// ```
    /// let tables = living_memory::convert([r#"{"note": "a\rb"}"#], br#"{"title": "t"}"#, 3)?;
    /// assert_eq!(tables.not_carried()[0].as_str(), "/3/note");
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn not_carried(&self) -> &[Pointer] {
        &self.not_carried
    }

    /// Adds, place by place, the tables of the values that follow these under the same schema.
    ///
    /// # Panics
    ///
    /// If the two have different sheets at one place, which takes different schemas.
    ///
    /// ```
    /// let converter = living_memory::Converter::new(br#"{"title": "t"}"#)?;
    /// let mut parts = converter.convert(["1", "2"], 0)?;
    /// parts.append(converter.convert([r#""a\tb""#], 2)?);
    /// assert_eq!(parts, converter.convert(["1", "2", r#""a\tb""#], 0)?);
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn append(&mut self, later: Self) {
        for sheet in later.sheets {
            match self.sheets.binary_search_by_key(&sheet.place, Sheet::place) {
                Ok(at) => {
                    let held = &mut self.sheets[at];
                    let same = held.name == sheet.name && held.header == sheet.header;
                    assert!(same, "the tables come from different schemas");
                    held.records.push_str(&sheet.records);
                }
                Err(at) => self.sheets.insert(at, sheet),
            }
        }
        self.not_carried.extend(later.not_carried);
    }

    /// Writes the MTSV file.
    ///
    /// # Errors
    ///
    /// If `writer` fails.
    ///
    /// ```
    /// let tables = living_memory::convert(["{}"], br#"{"title": "t", "type": "object"}"#, 0)?;
    /// let mut file = Vec::new();
    /// tables.write_to(&mut file)?;
    /// assert_eq!(file, b"\x0ct\n_input value\n0\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
        write!(writer, "{self}")
    }
}

impl fmt::Display for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheets.iter().try_for_each(|sheet| sheet.fmt(f))
    }
}

/// One table. It is displayed as an MTSV file of this sheet alone.
///
/// ```
/// let sheets = living_memory::sheets(br#"{"title": "t", "type": "object"}"#)?;
/// assert_eq!(sheets[0].to_string(), "\x0ct\n_input value\n");
/// # Ok::<(), living_memory::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    place: usize,
    name: String,
    header: Vec<String>,
    records: String,
}

impl Sheet {
    pub(super) fn new(place: usize, table: &Table, records: Vec<u8>) -> Self {
        let records = String::from_utf8(records).expect("records are made of whole characters");
        Self {
            place,
            name: table.name.clone(),
            header: table.header().map(String::from).collect(),
            records,
        }
    }

    /// Its index among all the sheets of its schema. Unlike the name, this is unique.
    ///
    /// ```
    /// let sheets = living_memory::sheets(br#"{"title": "t", "type": "object"}"#)?;
    /// assert_eq!((sheets[1].place(), sheets[1].name()), (1, "_instances"));
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn place(&self) -> usize {
        self.place
    }

    /// Its name.
    ///
    /// ```
    /// let sheets = living_memory::sheets(br#"{"title": "orders", "type": "object"}"#)?;
    /// assert_eq!(sheets[0].name(), "orders");
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The labels of its fields.
    ///
    /// ```
    /// let schema = br#"{"title": "t", "type": "array", "items": {"type": "number"}}"#;
    /// let sheets = living_memory::sheets(schema)?;
    /// assert_eq!(sheets[1].header(), ["_input value", "_instance", "_parent", "_pointer", "_value"]);
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// Its records, in order.
    ///
    /// ```
    /// let tables = living_memory::convert(["[1, 2]"], br#"{"title": "t"}"#, 0)?;
    /// assert_eq!(tables.sheets()[0].records().count(), 3);
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.records.split_terminator('\n').map(Record)
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\x0c{}\n{}\n{}", self.name, self.header.join("\t"), self.records)
    }
}

/// One row of a [`Sheet`]. It is displayed as its line, without the line feed.
///
/// ```
/// let tables = living_memory::convert(["1e400"], br#"{"title": "t"}"#, 0)?;
/// let record = tables.sheets()[0].records().next().unwrap();
/// assert_eq!(record.to_string(), "0\t0\t\t\tnumber\t1e400");
/// # Ok::<(), living_memory::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<'a>(&'a str);

impl<'a> Record<'a> {
    /// Its fields, one for each label of the header.
    ///
    /// ```
    /// let tables = living_memory::convert(["true"], br#"{"title": "t"}"#, 0)?;
    /// let record = tables.sheets()[0].records().next().unwrap();
    /// assert_eq!(record.fields().collect::<Vec<_>>(), ["0", "0", "", "", "boolean", "true"]);
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn fields(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.0.split('\t')
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
