//! `view`, without a browser. `tools/check_viewer.py` has the tests that need one.

mod access;
mod client;
mod file;
mod markup;
mod pages;
