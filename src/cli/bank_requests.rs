//! `--names`, `--filter` and `--new`: questions to a bank, answered in MTSV.

use std::io;
use std::ops::Range;
use std::path::Path;

use super::error::{Result, usage};
use super::ranges::{self, ALL_VALUES};
use crate::bank::{Bank, requests};

#[derive(clap::Args)]
pub(super) struct BankRequestArgs {
    /// List the bank's inputs, their sheets and their fields
    #[arg(long, group = "request", help_heading = "Requests")]
    names: bool,

    /// Print the records of an input
    #[arg(long, value_name = "NAME", group = "request", help_heading = "Requests")]
    filter: Option<String>,

    /// Print the records of an input that --new has not printed before
    #[arg(long, value_name = "NAME", group = "request", help_heading = "Requests")]
    new: Option<String>,

    /// Only these values, counted from 0, such as 3 or 2-5
    #[arg(long, value_name = "FIRST-LAST", value_parser = ranges::range, help_heading = "Requests")]
    values: Option<Range<u64>>,

    /// Only the sheets at these places, counted from 0, such as '0;3'
    #[arg(long, value_name = "PLACE;...", value_parser = Places::parse, help_heading = "Requests")]
    places: Option<Places>,
}

/// The value of `--places`. To clap, a bare `Vec` would mean that the option is repeated.
#[derive(Clone)]
struct Places(Vec<usize>);

impl Places {
    fn parse(text: &str) -> std::result::Result<Self, &'static str> {
        let mut places = Vec::new();
        for digits in text.split(';') {
            let place = ranges::number(digits).ok_or("expected numbers, such as '0;3'")?;
            places.push(place.try_into().unwrap_or(usize::MAX));
        }
        Ok(Self(places))
    }
}

pub(super) enum BankRequest {
    Names,
    Filter { name: String, values: Range<u64>, places: Option<Vec<usize>> },
    New { name: String, places: Option<Vec<usize>> },
}

impl BankRequestArgs {
    /// Gives the request that these arguments make, or `None` if they make none.
    pub(super) fn resolve(&self) -> Result<Option<BankRequest>> {
        if self.values.is_some() && self.filter.is_none() {
            return usage("--values goes with --filter");
        }
        let places = self.places.clone().map(|Places(places)| places);
        if let Some(name) = self.filter.clone() {
            let values = self.values.clone().unwrap_or(ALL_VALUES);
            return Ok(Some(BankRequest::Filter { name, values, places }));
        }
        if let Some(name) = self.new.clone() {
            return Ok(Some(BankRequest::New { name, places }));
        }
        if places.is_some() {
            return usage("--places goes with --filter or --new");
        }
        Ok(self.names.then_some(BankRequest::Names))
    }
}

pub(super) fn run(request: BankRequest, root: &Path) -> Result {
    let bank = Bank::open(root)?;
    let out = &mut io::stdout();
    match request {
        BankRequest::Names => requests::names(&bank, out)?,
        BankRequest::Filter { name, values, places } => {
            requests::filter(&bank.input(&name)?, values, places.as_deref(), out)?;
        }
        BankRequest::New { name, places } => {
            requests::new_records(&bank, &name, places.as_deref(), out)?
        }
    }
    Ok(())
}
