//! Each program runs as `PROGRAM SEED ROUNDS`, and prints a checksum of its work. Its input is real
//! files from Debian's crates: one half for an odd seed, and the other half for an even one.
use std::path::{Path, PathBuf};

fn find(folder: &Path, extension: &str, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            find(&path, extension, found);
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
}

/// A round is one file.
pub fn run(extension: &str, work: impl Fn(&str) -> usize) {
    let numbers: Vec<usize> = std::env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    let mut paths = Vec::new();
    find(Path::new("/usr/share/cargo/registry"), extension, &mut paths);
    paths.sort();
    let half = paths.iter().skip(numbers[0] % 2).step_by(2).take(numbers[1]);
    let texts: Vec<String> = half.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let total: usize = texts.iter().cycle().take(numbers[1]).map(|text| work(text)).sum();
    println!("{total}");
}
