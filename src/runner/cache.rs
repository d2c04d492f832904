//! Finished rows on disk, so that no physics is computed twice.
//!
//! A [`Bucket`] is a folder, named for all that the rows of one pass share: the executable, the
//! engine, and what is driven and recorded. Each file in it is an entry, which holds finished rows
//! under their own keys. So a row is found again however its sweep was batched, sharded or edited.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::row_result::RowResult;
use crate::input::hash_file;
use crate::output::{self, UNFINISHED};

const EXTENSION: &str = "pack";
/// The bucket that remembers each executable's digest, which takes long to compute.
const EXECUTABLES: Key = Key([0; 2]);
/// An unfinished file this old belongs to no living run.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// 128 bits of a SHA-256 digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Key([u64; 2]);

impl Key {
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&encode(value))
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        let digest: [u8; 32] = Sha256::digest(bytes).into();
        let [low, high, ..]: [u64; 4] = bytemuck::cast(digest);
        Self([low, high])
    }

    fn hex(self) -> String {
        hex::encode(self.0.map(u64::to_be_bytes).as_flattened())
    }

    fn is_hex(name: &str) -> bool {
        hex::decode_to_slice(name, &mut [0; 16]).is_ok()
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(2048);
    rmp_serde::encode::write(&mut bytes, value).expect("plain data encodes into memory");
    bytes
}

/// A folder of results from earlier runs. Trouble with it costs time, and never fails a run.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    executable: OnceLock<Option<Key>>,
    written_since_trim: AtomicU64,
    trouble: OnceLock<String>,
}

impl Cache {
    /// The limit unless the user sets one, in bytes.
    pub const DEFAULT_LIMIT: u64 = 2_000_000_000;

    /// A cache in `folder` that holds at most `limit` bytes. Nothing is created until it is needed.
    pub fn new(folder: impl Into<PathBuf>, limit: u64) -> Self {
        let (executable, written_since_trim, trouble) = Default::default();
        Self { folder: folder.into(), limit, executable, written_since_trim, trouble }
    }

    /// Where the platform keeps a user's caches.
    pub fn default_folder() -> Option<PathBuf> {
        Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("stiction"))
    }

    /// Why some results could not be saved, if any could not.
    pub fn trouble(&self) -> Option<String> {
        self.trouble.get().cloned()
    }

    fn complain(&self, error: impl ToString) {
        self.trouble.get_or_init(|| error.to_string());
    }

    /// The digest of this program, on which all results depend.
    pub(super) fn executable(&self) -> Option<Key> {
        *self.executable.get_or_init(|| {
            let complain = |error| self.complain(format!("cannot read this program: {error}"));
            self.executable_key().map_err(complain).ok()
        })
    }

    pub(super) fn bucket(&self, key: Key) -> Bucket<'_> {
        Bucket { cache: self, folder: self.folder.join(key.hex()) }
    }

    fn executable_key(&self) -> io::Result<Key> {
        let path = std::env::current_exe()?;
        let metadata = fs::metadata(&path)?;
        let stamp = Key::of(&(path.to_string_lossy(), metadata.len(), metadata.modified()?));
        let bucket = self.bucket(EXECUTABLES);
        if let Some((_, key)) = bucket.entries::<(Key, Key)>().find(|(known, _)| *known == stamp) {
            return Ok(key);
        }
        let mut digest = Sha256::new();
        hash_file(&mut digest, &path)?;
        let key = Key::of_bytes(&digest.finalize());
        bucket.put(&(stamp, key));
        Ok(key)
    }

    /// Removes the entries that were used longest ago, until the rest are within the limit. Only
    /// files with names like ours count, so a folder shared with others is safe.
    pub fn trim(&self) {
        self.written_since_trim.store(0, Ordering::Relaxed);
        let mut entries = Vec::new();
        for bucket in children(&self.folder).filter(|path| Key::is_hex(name(path))) {
            for path in children(&bucket) {
                let Ok(metadata) = fs::metadata(&path) else { continue };
                let used = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
                let abandoned = used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER);
                if entry_key(&path).is_some() {
                    entries.push((used, metadata.len(), path));
                } else if abandoned && name(&path).starts_with(UNFINISHED) {
                    discard(&path);
                }
            }
        }
        entries.sort();
        let mut size: u64 = entries.iter().map(|entry| entry.1).sum();
        for (_, length, path) in entries {
            if size <= self.limit {
                break;
            }
            discard(&path);
            size -= length;
        }
    }
}

/// Removes a file, and its bucket if that is then empty. Another run may have been quicker.
fn discard(path: &Path) {
    let _ = fs::remove_file(path).and_then(|()| fs::remove_dir(path.with_file_name("")));
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// An entry's file is named for the digest of its bytes, so damage can be detected.
fn entry_key(path: &Path) -> Option<&str> {
    name(path).strip_suffix(EXTENSION)?.strip_suffix('.').filter(|stem| Key::is_hex(stem))
}

fn read_entry<T: for<'de> Deserialize<'de>>(path: &Path) -> Option<T> {
    let key = entry_key(path)?;
    let bytes = fs::read(path).ok()?;
    if Key::of_bytes(&bytes).hex() != key {
        discard(path);
        return None;
    }
    // Marks it as used. In a cache that is not ours to write, its age does not matter.
    let file = File::options().write(true).open(path);
    let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
    rmp_serde::from_slice(&bytes).ok()
}

/// Rows that were finished together. `R` is a [`RowResult`], or a reference to one.
#[derive(Serialize, Deserialize)]
pub(super) struct CachedRows<R> {
    /// The key of all that the rows share.
    pub subject: Key,
    /// How many shards the work was split into, if a shard made this.
    pub shards: Option<usize>,
    pub rows: Vec<(Key, R)>,
}

pub(super) struct Bucket<'a> {
    cache: &'a Cache,
    folder: PathBuf,
}

/// The keys of the rows in each entry that has been read. A fit looks into the same buckets in every
/// round, and with this it reads again only the entries that it needs.
#[derive(Default)]
pub(super) struct Contents(foldhash::HashMap<PathBuf, Vec<Key>>);

/// Fills in `results` for each of `keys` that the buckets hold under `subject`. If a shard computed
/// any of them, it returns how many shards there were.
pub(super) fn fetch(
    buckets: &[Bucket<'_>],
    subject: Key,
    keys: &[Key],
    results: &mut [Option<RowResult>],
    mut contents: Option<&mut Contents>,
) -> Option<usize> {
    let wanted: foldhash::HashSet<&Key> = keys.iter().filter(|_| contents.is_some()).collect();
    let read = |path: PathBuf| {
        let known = contents.as_ref().and_then(|contents| contents.0.get(&path));
        if known.is_some_and(|known| !known.iter().any(|key| wanted.contains(key))) {
            return None;
        }
        let entry: CachedRows<RowResult> = read_entry(&path)?;
        if let Some(contents) = &mut contents {
            contents.0.insert(path, entry.rows.iter().map(|row| row.0).collect());
        }
        Some(entry).filter(|entry| entry.subject == subject)
    };
    let mut entries =
        buckets.iter().flat_map(|own| children(&own.folder)).filter_map(read).peekable();
    entries.peek()?;
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_unstable_by_key(|&position| keys[position].0);
    let mut shards = None;
    for entry in entries {
        for (key, result) in entry.rows {
            let first = order.partition_point(|&position| keys[position].0 < key.0);
            for &position in order[first..].iter().take_while(|&&position| keys[position] == key) {
                if results[position].is_some() {
                    break;
                }
                results[position] = Some(result.clone());
                shards = shards.or(entry.shards);
            }
        }
    }
    shards
}

impl Bucket<'_> {
    pub fn clear(&self) {
        for path in children(&self.folder).filter(|path| entry_key(path).is_some()) {
            discard(&path);
            if path.exists() {
                self.cache.complain(format!("cannot remove {}", path.display()));
            }
        }
    }

    pub fn entries<T: for<'de> Deserialize<'de>>(&self) -> impl Iterator<Item = T> {
        children(&self.folder).filter_map(|path| read_entry(&path))
    }

    pub fn put(&self, entry: &impl Serialize) {
        let bytes = encode(entry);
        let path = self.folder.join(Key::of_bytes(&bytes).hex()).with_extension(EXTENSION);
        if let Err(error) = output::replace(&path, &bytes) {
            self.cache.complain(error);
        }
        let written = &self.cache.written_since_trim;
        if written.fetch_add(bytes.len() as u64, Ordering::Relaxed) > self.cache.limit / 8 {
            self.cache.trim();
        }
    }
}
