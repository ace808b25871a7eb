//! Fetching a model's files from the Hugging Face hub. This is the program's only use of the
//! network.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;
use sha2::{Digest, Sha256};
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::{MeaningError, model};
use crate::files::{self, Context, cause_of};
use crate::memory::env::Env;
use crate::memory::{Error, PROGRAM, Result, secrets};

const USUAL_ENDPOINT: &str = "https://huggingface.co";
/// A server that is silent for this long is given up, unless `HF_HUB_DOWNLOAD_TIMEOUT` says otherwise.
const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: u32 = 10;
const READ_BYTES: usize = 1 << 16;
const NOT_FOUND: u16 = 404;

/// One model on the hub.
pub(super) struct Repository {
    agent: Agent,
    name: String,
    address: String,
    token: Option<String>,
}

fn variable<'e>(env: &'e Env, name: &str) -> Option<&'e str> {
    Some(env.variable(name)?.to_str()?.trim()).filter(|value| !value.is_empty())
}

/// Whether `text` has the form `owner/model` or `model`. Such a name is safe in a path too.
pub(super) fn is_model_name(text: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter))
    };
    text.splitn(2, '/').all(is_part) && !text.contains("--")
}

fn address_of(name: &str, env: &Env) -> String {
    let endpoint = variable(env, "HF_ENDPOINT").unwrap_or(USUAL_ENDPOINT);
    format!("{}/{name}", endpoint.trim_end_matches('/'))
}

/// Where the model `name` would be fetched from, as that may be shown.
pub(super) fn shown_address_of(name: &str, env: &Env) -> String {
    without_password(&address_of(name, env))
}

fn without_password(url: &str) -> String {
    secrets::masked(url.into())
}

impl Repository {
    /// The connection goes through the proxy that the usual variables name, if they name one.
    pub(super) fn new(name: &str, env: &Env) -> Self {
        let seconds = variable(env, "HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse().ok());
        let timeout = seconds.filter(|&seconds: &u32| seconds > 0);
        let timeout = timeout.map_or(USUAL_TIMEOUT, |seconds| Duration::from_secs(seconds.into()));
        // `ring` lacks post-quantum ciphers, which a download of public files can do without. The
        // provider that has them is a far larger build.
        #[allow(deprecated)]
        let ciphers = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(ciphers);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(format!("{PROGRAM}/{}", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout));
        Self {
            agent: config.build().into(),
            name: name.into(),
            address: address_of(name, env),
            token: variable(env, "HF_TOKEN").map(String::from),
        }
    }

    /// Fetches all that the model needs into the empty `folder`. A model of the wrong kind is
    /// refused before its large files are asked for.
    pub(super) fn fetch_into(&self, folder: &Path, progress: &ProgressBar) -> Result {
        for file in model::CONFIG_FILES {
            self.fetch(file, folder, &ProgressBar::hidden())?;
        }
        model::Config::read(&self.name, folder)?;
        for file in [model::TOKENIZER, model::WEIGHTS] {
            self.fetch(file, folder, progress).map_err(|error| match error {
                Error::Meaning(MeaningError::HubRefused { status: NOT_FOUND, .. }) => {
                    let cause = format!("it has no {file}");
                    MeaningError::Unsupported { model: self.name.clone(), cause }.into()
                }
                other => other,
            })?;
        }
        Ok(())
    }

    fn fetch(&self, file: &str, folder: &Path, progress: &ProgressBar) -> Result {
        let url = format!("{}/resolve/main/{file}", self.address);
        // The hub gives the SHA-256 of a large file only in the answer that redirects to it.
        let mut response = self.get(&url, 0)?;
        let promised_hash = sha256_of(&response);
        if response.status().is_redirection() {
            response = self.get(&url, MOST_REDIRECTS)?;
        }
        match response.status().as_u16() {
            200 => {}
            NOT_FOUND if !model::REQUIRED_FILES.contains(&file) => return Ok(()),
            status => {
                return Err(MeaningError::HubRefused { url: without_password(&url), status }.into());
            }
        }
        let hash = save(response.into_body(), &url, &folder.join(file), progress)?;
        if promised_hash.is_some_and(|promised| promised != hash) {
            return Err(failure(&url, "what arrived does not have the checksum that the hub gave"));
        }
        Ok(())
    }

    fn get(&self, url: &str, most_redirects: u32) -> Result<Response<Body>> {
        let mut request = self.agent.get(url).config().max_redirects(most_redirects).build();
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        request.call().map_err(|error| match error {
            ureq::Error::Io(error) => failure(url, cause_of(&error)),
            other => failure(url, other),
        })
    }
}

fn failure(url: &str, cause: impl Display) -> Error {
    MeaningError::Download { url: without_password(url), cause: cause.to_string() }.into()
}

fn sha256_of(response: &Response<Body>) -> Option<String> {
    let tag = response.headers().get("x-linked-etag")?.to_str().ok()?.trim_matches('"');
    // The tag of a small file is its shorter hash in Git.
    (tag.len() == 2 * Sha256::output_size()).then(|| tag.to_lowercase())
}

/// Writes `body` to `path`, and returns its SHA-256. A body that ends before its announced length
/// is an error.
fn save(body: Body, url: &str, path: &Path, progress: &ProgressBar) -> Result<String> {
    progress.set_position(0);
    match body.content_length() {
        Some(length) => progress.set_length(length),
        None => progress.unset_length(),
    }
    files::create_folder(path.parent().unwrap_or(path))?;
    let mut file = File::create(path).context("write", path)?;
    let mut reader = body.into_reader();
    let mut hash = Sha256::new();
    let mut buffer = vec![0; READ_BYTES];
    loop {
        let count = reader.read(&mut buffer).map_err(|error| {
            failure(url, format!("the download broke off: {}", cause_of(&error)))
        })?;
        if count == 0 {
            break;
        }
        hash.update(&buffer[..count]);
        file.write_all(&buffer[..count]).context("write", path)?;
        progress.inc(count as u64);
    }
    files::sync(&file).context("write", path)?;
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
