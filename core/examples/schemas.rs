//! Writes the JSON Schemas into the folder that is given.

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).map_or("schemas".into(), std::path::PathBuf::from);
    for (name, schema) in agentscroll::json_schemas() {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        std::fs::write(path, format!("{schema:#}\n"))?;
    }
    Ok(())
}
