#[cfg(feature = "sqlite")]
mod overlay;
mod uri;
