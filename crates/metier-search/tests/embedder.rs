//! On a tiny model with random weights. `tests/test_embeddings.py` checks the real one against its reference.
#![cfg(test)]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::mpsc;

use metier_search::{Embedder, FetchError, Model, ModelFile, Source, Vectors, key};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;
use sha2::{Digest, Sha256};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

fn write_model(folder: &Path) {
    let config = json!({"model_type": "xlm-roberta", "hidden_size": 8, "intermediate_size": 16,
        "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12});
    let pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁disk", "▁full", "▁leak"].into_iter().enumerate();
    let vocab: Vec<_> = pieces.map(|(id, piece)| json!([piece, if id < 4 { 0.0 } else { -3.0 }])).collect();
    let mut shapes: Vec<(String, Vec<usize>)> = [("word", 8), ("position", 18), ("token_type", 1)]
        .map(|(name, rows)| (format!("embeddings.{name}_embeddings.weight"), vec![rows, 8]))
        .into();
    let square = ["self.query", "self.key", "self.value", "output.dense"].map(|name| format!("attention.{name}"));
    let layer = square.iter().map(|name| (name.as_str(), vec![8, 8])).chain([
        ("intermediate.dense", vec![16, 8]),
        ("output.dense", vec![8, 16]),
        ("attention.output.LayerNorm", vec![8]),
        ("output.LayerNorm", vec![8]),
    ]);
    let layer = layer.map(|(name, shape)| (format!("encoder.layer.0.{name}"), shape));
    for (name, shape) in layer.chain([("embeddings.LayerNorm".to_owned(), vec![8])]) {
        shapes.extend([(format!("{name}.bias"), vec![shape[0]]), (format!("{name}.weight"), shape)]);
    }
    let mut random = fastrand::Rng::with_seed(3);
    let numbers: Vec<u8> = (0..2000).flat_map(|_| (random.f32() * 2.0 - 1.0).to_le_bytes()).collect();
    let tensors = shapes.into_iter().enumerate().map(|(place, (name, shape))| {
        let bytes = &numbers[place * 160..][..4 * shape.iter().product::<usize>()];
        (name, TensorView::new(Dtype::F32, shape, bytes).unwrap())
    });
    let tokenizer = json!({"model": {"vocab": vocab}});
    let contents =
        [config.to_string().into(), tokenizer.to_string().into(), safetensors::serialize(tensors, None).unwrap()];
    FILES
        .iter()
        .zip(contents)
        .for_each(|(name, bytes): (_, Vec<u8>)| std::fs::write(folder.join(name), bytes).unwrap());
}

fn with_model<T>(origin: &Path, work: impl FnOnce(Model) -> T) -> T {
    let contents = FILES.map(|name| std::fs::read(origin.join(name)).unwrap());
    let digests = contents.each_ref().map(|bytes| hex::encode(Sha256::digest(bytes)));
    let files =
        [0, 1, 2].map(|at| ModelFile { name: FILES[at], bytes: contents[at].len() as u64, sha256: &digests[at] });
    work(Model { repository: "test/tiny", revision: "main", files: &files })
}

/// A hub that hangs up after 1,000 bytes of each answer. It reports where each request starts.
fn flaky_hub(origin: &Path) -> (String, mpsc::Receiver<usize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let (origin, (sender, starts)) = (origin.to_owned(), mpsc::channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            let name = head[0].split(' ').nth(1).unwrap().strip_prefix("/test/tiny/resolve/main/").unwrap();
            let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")).unwrap();
            let start: usize = range.trim_end_matches('-').parse().unwrap();
            sender.send(start).unwrap();
            let rest = &std::fs::read(origin.join(name)).unwrap()[start..];
            write!(stream, "HTTP/1.1 206 Partial Content\r\ncontent-length: {}\r\n\r\n", rest.len()).unwrap();
            stream.write_all(&rest[..rest.len().min(1000)]).unwrap();
        }
    });
    (address, starts)
}

#[test]
fn a_download_goes_on_where_it_stopped_and_is_not_repeated() {
    let (origin, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write_model(origin.path());
    let weights = std::fs::read(origin.path().join(FILES[2])).unwrap();
    std::fs::write(folder.path().join("model.safetensors.part"), &weights[..700]).unwrap();
    assert!(!Embedder::is_in(folder.path()));

    let (hub, starts) = flaky_hub(origin.path());
    let fetch = || with_model(origin.path(), |model| model.fetch(&Source::Hub(hub.clone()), folder.path(), |_| {}));
    fetch().unwrap();
    assert_eq!(starts.try_iter().collect::<Vec<_>>()[..4], [0, 0, 700, 1700]);
    let [fetched, original] = [&folder, &origin].map(|it| Embedder::open(it.path()).unwrap().embed("disk full"));
    assert_eq!(fetched, original);
    fetch().unwrap();
    assert_eq!(starts.try_iter().count(), 0);
}

#[test]
fn a_wrong_file_is_refused_and_a_broken_model_names_its_fault() {
    let (origin, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write_model(origin.path());
    let refused = with_model(origin.path(), |model| {
        std::fs::write(origin.path().join(FILES[2]), "a page that asks to sign in").unwrap();
        model.fetch(&Source::Folder(origin.path().to_owned()), folder.path(), |_| {})
    });
    assert!(matches!(refused, Err(FetchError::Digest { .. })), "{refused:?}");
    assert!(!Embedder::is_in(folder.path()));
    assert!(Embedder::open(origin.path()).unwrap_err().to_string().contains("model.safetensors"));
}

#[test]
fn vectors_are_computed_once_and_survive_an_interruption() {
    let folder = tempfile::tempdir().unwrap();
    write_model(folder.path());
    let (embedder, cache) = (Embedder::open(folder.path()).unwrap(), folder.path().join("vectors"));
    let texts: Vec<String> = (0..2000).map(|number| format!("{}full {number}", "disk ".repeat(number % 20))).collect();
    let keys: Vec<u64> = texts.iter().map(key).collect();
    let text = |position: usize| texts[position].clone();

    let left = Vectors::complete(Some(&cache), &embedder, &keys, text, |done, _| done == 0).missing();
    assert!((1..2000).contains(&left));
    let vectors = Vectors::complete(Some(&cache), &embedder, &keys, text, |_, total| total == left);
    assert_eq!(Vectors::open(Some(&cache), &embedder, &keys).missing(), 0);

    let query = embedder.embed("leak");
    for (text, found) in texts.iter().zip(vectors.similarities(&query)).take(20) {
        let exact: f32 = embedder.embed(text).iter().zip(&query).map(|(a, b)| a * b).sum();
        assert!((found - exact).abs() < 0.01, "{found} against {exact}");
    }
}
