"""Debian's WordPress on loopback, with its cron and its own requests to other hosts turned off."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.support.databases import free_port

_INSTALLED = Path("/usr/share/wordpress")
_CONFIG = """<?php
define('DB_NAME', '{database}'); define('DB_USER', '{user}'); define('DB_PASSWORD', '');
define('DB_HOST', '127.0.0.1:{port}'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}'); define('WP_SITEURL', '{url}');
define('WP_ENVIRONMENT_TYPE', 'local'); // which allows application passwords without TLS
define('DISABLE_WP_CRON', true); define('WP_HTTP_BLOCK_EXTERNAL', true); define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
_NO_REQUESTS = """<?php
add_filter('pre_http_request', fn() => new WP_Error('off', 'off'));
add_filter('pre_wp_mail', '__return_true');
"""
_THEME = """<!doctype html><meta charset="utf-8"><body style="max-width:720px;margin:2em auto;font:17px/1.7 sans-serif">
<?php while (have_posts()) { the_post(); the_title('<h1>', '</h1>'); the_category(' '); the_content(); the_tags(); }
"""
_INSTALL = """<?php
define('WP_INSTALLING', true);
require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('港口', 'admin', 'admin@port.example', false, '', wp_generate_password());
switch_theme('plain');
wp_delete_post(1, true);
foreach (['editor', 'author'] as $role) {
    $user = wp_insert_user(['user_login' => $role, 'user_pass' => wp_generate_password(), 'role' => $role]);
    $passwords[$role] = WP_Application_Passwords::create_new_application_password($user, ['name' => 'Thresher'])[0];
}
echo json_encode($passwords);
"""


class WordPress:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.passwords = json.loads(self.php(_INSTALL))

    def php(self, source):
        (self.folder / "run.php").write_text(source, encoding="utf-8")
        return subprocess.run(["php", "run.php"], cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def run(self, statements):
        return self.php(f"<?php require __DIR__ . '/wp-load.php'; {statements}")

    def destination(self, user="editor", **more):
        return {
            "name": "site",
            "kind": "wordpress",
            "url": self.url,
            "user": user,
            "secret": self.passwords[user],
        } | more

    def call(self, method, route, body=None, **query):
        query["rest_route"] = f"/wp/v2/{route}"
        answer = requests.request(method, self.url, params=query, json=body, auth=("editor", self.passwords["editor"]))
        assert answer.ok, answer.text
        return answer.json()

    def posts(self):
        return self.call("GET", "posts", status="publish,draft,trash", context="edit", orderby="id", order="asc")


@contextmanager
def wordpress_site(folder, mariadb):
    assert _INSTALLED.is_dir(), "WordPress is not installed: `make test-integration` installs it"
    left_out = shutil.ignore_patterns(".htaccess", "wp-config.php", "wp-content")
    folder = shutil.copytree(_INSTALLED, folder / "wordpress", ignore=left_out, ignore_dangling_symlinks=True)
    url, database = f"http://127.0.0.1:{(port := free_port())}", mariadb.new_database().rpartition("/")[2]
    files = {
        "wp-config.php": _CONFIG.format(database=database, user=mariadb.user, port=mariadb.port, url=url),
        "wp-content/mu-plugins/no-requests.php": _NO_REQUESTS,
        "wp-content/themes/plain/index.php": _THEME,
        "wp-content/themes/plain/style.css": "/* Theme Name: Plain */",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    site = WordPress(folder, url)
    # With several workers, a request goes on beside the next after its client has been killed.
    command = ["php", "-d", "opcache.enable_cli=1", "-d", "ignore_user_abort=1", "-S", f"127.0.0.1:{port}"]
    environment = os.environ | {"PHP_CLI_SERVER_WORKERS": "3"}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stderr=subprocess.DEVNULL, start_new_session=True
    ) as php:
        try:
            while not _listens(port):
                assert php.poll() is None
                time.sleep(0.05)
            yield site
        finally:
            os.killpg(php.pid, signal.SIGKILL)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
