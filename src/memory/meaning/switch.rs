//! Turning search by meaning on and off.

use std::path::{Path, PathBuf};
use std::{fs, io};

use indicatif::ProgressBar;

use super::hub::{self, Repository};
use super::model::Model;
use super::setting::{self, Check, Setting};
use super::vector_folder::VectorFolder;
use super::{DEFAULT_MODEL, MeaningError};
use crate::files::{self, Blocking, Context, FolderLock};
use crate::memory::env::Env;
use crate::memory::{Error, Result};

/// In the folder of a model that was fetched. It describes the files as they arrived.
const RECEIPT: &str = "fetched.json";
/// Among the models. A download goes here, and gets its name once it has proved to be a model.
const DRAFT: &str = ".download";

/// What `meaning on` is about to do. Making it changes nothing, and does not use the network.
pub(crate) struct Plan {
    /// The model's name on the hub, or the absolute path of its folder.
    pub(crate) model: String,
    pub(crate) folder: PathBuf,
    /// Where it will be fetched from, unless it is here already.
    pub(crate) fetch_from: Option<String>,
    /// The model that is in use now.
    pub(crate) current: Option<String>,
}

impl Plan {
    /// `named` is a folder or a name on the hub. Without it, the model in use stays.
    pub(crate) fn new(env: &Env, named: Option<&str>) -> Result<Self> {
        // A damaged setting is simply written anew.
        let current = Setting::current(env).ok().flatten().map(|setting| setting.model);
        let model = match named {
            Some(named) => resolve(named)?,
            None => current.clone().unwrap_or_else(|| DEFAULT_MODEL.into()),
        };
        let is_here = setting::is_own_folder(&model) || is_fetched(&model, env);
        Ok(Self {
            folder: setting::folder_of(&model, env),
            fetch_from: (!is_here).then(|| hub::shown_address_of(&model, env)),
            model,
            current,
        })
    }

    /// Fetches the model if need be, and makes it the one in use. If that fails, all stays as it was.
    pub(crate) fn carry_out(&self, env: &Env, progress: &ProgressBar) -> Result {
        if self.fetch_from.is_some() {
            self.fetch(env, progress)?;
        }
        try_out(&self.model, &self.folder)?.write(&setting::path(env))
    }

    fn fetch(&self, env: &Env, progress: &ProgressBar) -> Result {
        let models = setting::models_folder(env);
        files::create_folder(&models)?;
        let _lock = FolderLock::take(&models, ".lock", Blocking::Yes).context("lock", &models)?;
        if is_fetched(&self.model, env) {
            return Ok(());
        }
        let draft = models.join(DRAFT);
        remove_folder(&draft)?;
        if let Err(error) = self.fetch_draft(env, &draft, progress) {
            remove_folder(&draft)?;
            return Err(error);
        }
        remove_folder(&self.folder)?;
        Ok(fs::rename(&draft, &self.folder).context("create", &self.folder)?)
    }

    fn fetch_draft(&self, env: &Env, draft: &Path, progress: &ProgressBar) -> Result {
        let fetched = Repository::new(&self.model, env).fetch_into(draft, progress);
        let receipt =
            fetched.and_then(|()| try_out(&self.model, draft)).map_err(|error| match error {
                // The draft is about to go, so the message names the file on the hub.
                Error::Meaning(MeaningError::BadFile { path, cause }) => {
                    let file = path.strip_prefix(draft).unwrap_or(&path).display();
                    let url = hub::shown_address_of(&self.model, env);
                    let cause = format!("its {file} cannot be used as it arrived: {cause}");
                    MeaningError::Download { url, cause }.into()
                }
                other => other,
            })?;
        receipt.write(&draft.join(RECEIPT))
    }
}

/// A folder that exists comes before a name on the hub.
fn resolve(named: &str) -> Result<String> {
    if Path::new(named).is_dir() {
        let folder = std::path::absolute(named).context("read", Path::new(named))?;
        // The last name stays as it is even if it is a link, since it may tell the model's family.
        let folder = match (folder.parent(), folder.file_name()) {
            (Some(parent), Some(name)) => files::canonical(parent).join(name),
            _ => files::canonical(&folder),
        };
        return Ok(folder.to_string_lossy().into());
    }
    if !hub::is_model_name(named) {
        return Err(MeaningError::NoSuchModel(named.into()).into());
    }
    Ok(named.into())
}

/// Whether the model has been fetched, and is still as it arrived.
fn is_fetched(model: &str, env: &Env) -> bool {
    let receipt = Setting::read(&setting::folder_of(model, env).join(RECEIPT)).ok().flatten();
    receipt.is_some_and(|receipt| receipt.checked_folder(env, Check::Whole).is_ok())
}

/// Runs the model on sentences that have nothing in common, which also shows what cosine it gives
/// to such. That is about 0 for some models, and 0.7 for others.
fn try_out(model: &str, folder: &Path) -> Result<Setting> {
    let sentences = [
        "The build fails on Linux.",
        "Her aunt grows roses.",
        "Why is this query slow?",
        "We sailed at dawn.",
    ];
    let vectors = Model::open(model, folder)?.embed_passages(&sentences)?;
    let cosine = |pair: &[Vec<f32>]| {
        pair[0].iter().zip(&pair[1]).map(|(left, right)| left * right).sum::<f32>()
    };
    let unrelated = vectors.windows(2).map(cosine).sum::<f32>() / (vectors.len() - 1) as f32;
    Setting::of(model, folder, unrelated)
}

fn remove_folder(folder: &Path) -> Result {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => Ok(removed.context("remove", folder)?),
    }
}

/// Turns search by meaning off, and deletes the vectors of all the user's memories. Returns the
/// folder of the models that were fetched, if there are any. They stay.
pub(crate) fn turn_off(env: &Env) -> Result<Option<PathBuf>> {
    files::remove(&setting::path(env))?;
    for cache in files::entries(&env.cache) {
        VectorFolder::in_cache(&cache.path()).delete(|_| true)?;
    }
    let models = setting::models_folder(env);
    Ok((!files::names_in(&models).is_empty()).then_some(models))
}
