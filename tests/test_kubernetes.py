"""deploy/ and `metier pack`, applied to a real kube-apiserver with etcd under the restricted Pod Security level."""

import base64
import json
import random
import shutil
import subprocess

import pytest
from conftest import ROOT, TOOLS, free_port, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    client, peer, port = (f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port())
    subprocess.run(["openssl", "genrsa", "-out", folder / "key.pem", "2048"], check=True, capture_output=True)
    (folder / "tokens.csv").write_text("test-token,admin,1,system:masters\n")
    etcd = [f"--data-dir={folder}/etcd", f"--listen-client-urls={client}", f"--advertise-client-urls={client}"]
    etcd += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"]
    api = [f"--etcd-servers={client}", f"--cert-dir={folder}", f"--secure-port={port}", "--bind-address=127.0.0.1"]
    api += [
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    api += [f"--token-auth-file={folder}/tokens.csv", "--service-account-issuer=https://127.0.0.1"]
    api += [f"--service-account-key-file={folder}/key.pem", f"--service-account-signing-key-file={folder}/key.pem"]
    with open(folder / "log", "w") as log:
        servers = [
            subprocess.Popen([TOOLS / "bin" / name, *flags], stdout=log, stderr=log)
            for name, flags in [("etcd", etcd), ("kube-apiserver", api)]
        ]

    def run(*words, stdin=None, check=True):
        access = [
            f"--server=https://127.0.0.1:{port}",
            "--token=test-token",
            "--insecure-skip-tls-verify",
            "-n",
            "team",
        ]
        command = [TOOLS / "bin/kubectl", *access, *words]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, env={"HOME": str(folder)})
        assert not check or (done.returncode == 0 and "Warning" not in done.stderr), done.stderr
        return done

    try:
        wait_for(lambda: run("create", "namespace", "team", check=False).returncode == 0, 180)
        levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ["enforce", "warn"]]
        run("label", "namespace", "team", *levels)
        run("create", "serviceaccount", "default")
        run("create", "secret", "generic", "metier", "--from-literal=token=for-tests-only")
        yield run
    finally:
        for server in servers:
            server.kill()
            server.wait()


def admit_pod(kubectl, change=lambda spec: None):
    """No controller runs here, so the test makes the pod that one would."""
    template = json.loads(kubectl("get", "deployment", "metier", "-o", "json").stdout)["spec"]["template"]
    change(template["spec"])
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "metier-"}, "spec": template["spec"]}
    return template["spec"], kubectl("create", "-f", "-", stdin=json.dumps(pod), check=False)


def test_the_base_is_admitted_and_a_looser_pod_is_not(kubectl):
    kubectl("apply", "--server-side", "-k", ROOT / "deploy/base")
    assert admit_pod(kubectl)[1].returncode == 0
    refused = admit_pod(kubectl, lambda spec: spec["containers"][0].pop("securityContext"))[1]
    assert "violates PodSecurity" in refused.stderr


def test_a_packed_library_comes_back_byte_for_byte(kubectl, home):
    generator = random.Random(5)
    for number in range(4):
        folder = home.skill(f"skill-{number}", "Does a thing.", under="library")
        (folder / "assets/deep").mkdir(parents=True)
        (folder / "assets/deep/图 1.bin").write_bytes(generator.randbytes(400_000))
        (folder / "assets/notes.txt").write_bytes("line\r\n\u0085 é 😀 $(x) <b>\n".encode())
        (folder / "assets/large.txt").write_text("word 😀\n" * 25_000 * number)
        (folder / "assets/empty").write_bytes(b"")
    shutil.copytree(ROOT / "deploy/base", home.work / "base")
    home.write("overlay/kustomization.yaml", "resources: [../base]\ncomponents: [skills]\n")
    home.run("pack", "--skills", "library", "--out", "overlay/skills")
    kubectl("apply", "--server-side", "-k", home.work / "overlay")

    spec, admitted = admit_pod(kubectl)
    assert admitted.returncode == 0, admitted.stderr
    sources = next(volume for volume in spec["volumes"] if volume["name"] == "skills")["projected"]["sources"]
    assert len(sources) >= 3
    mounted = {}
    for source in sources:
        stored = json.loads(kubectl("get", "configmap", source["configMap"]["name"], "-o", "json").stdout)
        values = {key: text.encode() for key, text in stored.get("data", {}).items()}
        values |= {key: base64.b64decode(text or "") for key, text in stored.get("binaryData", {}).items()}
        mounted |= {item["path"]: values[item["key"]] for item in source["configMap"]["items"]}
    library = home.work / "library"
    assert mounted == {
        str(path.relative_to(library)): path.read_bytes() for path in library.rglob("*") if path.is_file()
    }
