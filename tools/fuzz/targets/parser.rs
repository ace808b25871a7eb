//! Any bytes as a value: taken exactly when `serde_json` takes them, and then written as sound MTSV.
#![no_main]

use std::sync::LazyLock;

use living_memory::{Converter, ErrorKind};

static LOOSE: LazyLock<Converter> = LazyLock::new(|| Converter::new(br#"{"title": "t"}"#).unwrap());

libfuzzer_sys::fuzz_target!(|value: &[u8]| {
    let is_json = str::from_utf8(value)
        .is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    match LOOSE.convert([value], 0) {
        Ok(tables) => {
            assert!(is_json);
            for record in tables.sheets().iter().flat_map(|sheet| sheet.records()) {
                assert_eq!(record.fields().count(), 6);
                assert!(!record.to_string().contains(['\r', '\x0c']));
            }
        }
        Err(error) if error.kind() == ErrorKind::Limit => {}
        Err(error) => assert_eq!(error.kind() == ErrorKind::RepeatedName, is_json),
    }
});
