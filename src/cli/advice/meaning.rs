//! What to do about a model that cannot be had or used.

use super::Advice;
use crate::memory::meaning::{DEFAULT_MODEL, MeaningError};

impl Advice for MeaningError {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::NoSuchModel(_) | Self::Unsupported { .. } => {
                return Some(format!(
                    "give --model a sentence model of the BERT family, such as {DEFAULT_MODEL}"
                ));
            }
            Self::BadFile { .. } => {
                "`living-memory meaning on` fetches a model of the hub again; if the folder is your \
                 own, restore the file first, or name another --model, or run `meaning off`"
            }
            Self::DamagedSetting(_) => "`living-memory meaning on` writes it anew",
            Self::HubRefused { status: 401 | 403 | 404, .. } => {
                "check the model's name, and set HF_TOKEN if the model is private"
            }
            Self::Download { .. } | Self::HubRefused { .. } => {
                "run `living-memory meaning on` again, or name a mirror in HF_ENDPOINT, or a folder \
                 with --model"
            }
            Self::SwitchedMeanwhile => "`living-memory meaning` says how it stands",
        };
        Some(advice.into())
    }
}
