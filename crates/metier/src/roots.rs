use std::path::{Path, PathBuf};

use metier_skill::{Origin, Root};

/// The folders that hold a `skills` folder, in a project or a home.
const CLIENTS: &[&str] = &[".metier", ".agents", ".claude", ".codex", ".gemini", ".cursor", ".github"];

/// The top of the git checkout that `working_dir` lies in, or `working_dir` itself.
pub fn project_dir(working_dir: &Path) -> &Path {
    working_dir.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(working_dir)
}

/// The nearest file of this name, from `working_dir` up to the top of its project.
pub fn project_file(working_dir: &Path, name: &str) -> Option<PathBuf> {
    project_folders(working_dir).map(|folder| folder.join(name)).find(|path| path.is_file())
}

fn project_folders(working_dir: &Path) -> impl Iterator<Item = &Path> {
    let top = project_dir(working_dir);
    working_dir.ancestors().filter(move |folder| folder.starts_with(top))
}

/// The skill folders that exist from `working_dir` up to the top of its project, then those in `home`.
pub fn usual_roots(working_dir: &Path, home: Option<&Path>) -> Vec<Root> {
    let project = project_folders(working_dir).filter(|folder| Some(*folder) != home);
    (project.map(|folder| (folder, Origin::Project)).chain(home.map(|home| (home, Origin::Home))))
        .flat_map(|(folder, origin)| CLIENTS.iter().map(move |client| (folder.join(client).join("skills"), origin)))
        .filter(|(path, _)| path.is_dir())
        .map(|(path, origin)| Root::new(path, origin))
        .collect()
}
