//! The drafts of JSON Schema, and which of them a `$schema` names.

/// A version of JSON Schema. A later one compares greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Draft {
    V4,
    V6,
    #[default]
    V7,
    V2019,
    V2020,
}

/// A `$schema` that asks for rules which this program does not have.
pub(super) struct UnknownDraft;

impl Draft {
    /// The draft that the address in a `$schema` names. An address that names no draft, such as
    /// `http://json-schema.org/schema#`, gives `None` and counts as no `$schema` at all.
    pub(super) fn named(address: &str) -> Result<Option<Self>, UnknownDraft> {
        // Draft-05 only reworded draft-04.
        const NAMES: [(&str, Draft); 6] = [
            ("draft-04", Draft::V4),
            ("draft-05", Draft::V4),
            ("draft-06", Draft::V6),
            ("draft-07", Draft::V7),
            ("2019-09", Draft::V2019),
            ("2020-12", Draft::V2020),
        ];
        let is_official = address.contains("json-schema.org/draft");
        match NAMES.into_iter().find(|(name, _)| address.contains(name)) {
            // Since 2019-09, somebody's own metaschema can turn whole groups of keywords off.
            Some((_, draft)) if draft >= Self::V2019 && !is_official => Err(UnknownDraft),
            Some((_, draft)) => Ok(Some(draft)),
            None if is_official => Err(UnknownDraft),
            None => Ok(None),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::V4 => "draft-04",
            Self::V6 => "draft-06",
            Self::V7 => "draft-07",
            Self::V2019 => "2019-09",
            Self::V2020 => "2020-12",
        }
    }

    /// The keyword that gives a schema its address.
    pub(super) fn id_keyword(self) -> &'static str {
        if self == Self::V4 { "id" } else { "$id" }
    }

    /// Whether the keywords beside a `$ref` apply too.
    pub(super) fn reads_beside_ref(self) -> bool {
        self >= Self::V2019
    }
}
