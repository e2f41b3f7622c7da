fn main() {
    workloads::run("rs", |text| syn::parse_file(text).map_or(0, |file| file.items.len()));
}
