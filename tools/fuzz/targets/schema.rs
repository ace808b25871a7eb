//! A schema on the first line and values on the others: no panic, no hang, and sound records.
#![no_main]

use living_memory::Converter;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut lines = input.split(|&byte| byte == b'\n');
    let Ok(converter) = Converter::new(lines.next().unwrap_or_default()) else { return };
    let sheets = converter.sheets();
    for tables in lines.filter_map(|value| converter.convert([value], 0).ok()) {
        assert!(!tables.sheets().is_empty());
        for sheet in tables.sheets() {
            assert_eq!(sheet.header(), sheets[sheet.place()].header());
            assert!(sheet.records().all(|record| record.fields().count() == sheet.header().len()));
        }
    }
});
