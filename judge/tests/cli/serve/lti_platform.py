# mypy: allow-subclassing-any, disable-error-code="import-not-found,import-untyped"
"""A learning platform on loopback. It prints its address, and ends with its standard input.

lti1p3platform makes the logins and launches, and checks the tool's signatures and tokens. It is lenient, so each
`require` here adds a rule of Moodle or Canvas. Tests read and change `STATE` at /state.
"""

from __future__ import annotations

import html
import json
import secrets
import sys
import threading
import time
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jwt
from jwcrypto.jwk import JWK
from lti1p3platform.exceptions import LtiServiceException
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import (
    AssignmentsGradesService,
    NamesRoleProvisioningService,
)

Json = dict[str, Any]
Reply = tuple[int, dict[str, str], object]

TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
PAGE_SIZE = 2
STATE: Json = {"members": {}, "columns": [], "scores": {}, "attempts": {}, "is_down": False, "next_host": "localhost"}
# The paths that were asked for. Those that contain `broken` fail, and those that contain `stalled` wait.
STATE.update(asked=[], broken="none", stalled="none")
HINTS: dict[str, Json] = {}
TOOL_CONFIGURATION: Json = {}
USED_TOKEN_IDS: set[str] = set()
LAST_WRITES: dict[str, int] = {}
REGISTRATION = Registration()


def require(holds: object, rule: str, status: int = 400) -> None:
    if not holds:
        raise LtiServiceException(rule, status)


def new_key() -> None:
    key = JWK.generate(kty="RSA", size=2048)
    REGISTRATION.set_platform_private_key(key.export_to_pem(private_key=True, password=None).decode())
    REGISTRATION.set_platform_public_key(key.export_to_pem().decode())


def person(user: str) -> Json:
    return {"name": f"Sample {user}", "email": f"{user}@lms.example"}


def column_address(number: object) -> str:
    return f"{SITE}/columns/{number}/lineitem?type_id=1"


class Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self) -> None:
        self._registration = REGISTRATION

    def get_registration_by_params(self) -> object:
        return REGISTRATION


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, **wish: str) -> None:
        self._lti_message_hint = secrets.token_urlsafe() + " &+"
        HINTS[self._lti_message_hint] = wish

    def get_redirect(self, url: str) -> Reply:
        return 302, {"location": url}, ""


class Launch(LTIAdvantageMessageLaunchAbstract):
    def prepare_launch(self, asked: Json) -> None:
        wish = self.wish = HINTS.pop(asked["lti_message_hint"], {})
        require(wish.get("user") == asked["login_hint"], "a hint works once, and comes back unchanged")
        require(asked["redirect_uri"] in TOOL_CONFIGURATION["redirect_uris"], "the address must be the registered one")
        fixed = [asked[name] for name in ("prompt", "scope", "response_type", "response_mode")]
        require(fixed == ["none", "openid", "id_token", "form_post"], "the fixed fields")
        user, context = wish["user"], wish.get("context", "course-1")
        roles = wish.get("roles") or f"membership#{STATE['members'][user]}"
        self.set_user_data(user, [VOCABULARY + role for role in roles.split()], *person(user).values())
        self.set_launch_context_claim(context, context_title=f"Sample {context}")
        self.set_id_token_expiration(int(wish.get("lifetime", 60)))
        self.set_nrps(f"{SITE}/members")
        self.set_ags(f"{SITE}/columns?type_id=1", column_address(wish["column"]) if "column" in wish else None)
        self.set_resource_link_claim(secrets.token_hex())
        if "column" in wish:
            self.set_custom_parameters_claim(STATE["columns"][int(wish["column"])]["custom"])
        if "choose" in wish:
            self.set_dl(f"{SITE}/chosen?session=kept", extra_data="opaque")
        self.set_extra_claims(json.loads(wish.get("claims", "{}")))

    def render_launch_form(self, launch: Json) -> Reply:
        if "unsigned" in self.wish:
            claims = jwt.decode(launch["id_token"], options={"verify_signature": False})
            launch["id_token"] = jwt.encode(claims, None, "none")
        fields = "".join(f'<input name="{name}" value="{launch[name]}">' for name in ("state", "id_token"))
        form = f'<form method="post" action="{launch["launch_url"]}">{fields}</form>'
        return 200, {}, form + "<script>document.forms[0].submit()</script>"


class Roster(NamesRoleProvisioningService):
    def get_context_by_id(self) -> object:
        return Context("course-1", "Sample", "Sample course-1")

    def get_member_data_page(self, page: str = "0") -> Json:
        listed = list(STATE["members"].items())[int(page) * PAGE_SIZE :][:PAGE_SIZE]
        return {"content": [{"user_id": user, "roles": role.split(), **person(user)} for user, role in listed]}


class Gradebook(AssignmentsGradesService):
    def find_lineitems(self, type_id: str) -> Json:
        items = [{"id": column_address(number), **it["lineItem"]} for number, it in enumerate(STATE["columns"])]
        return {"content": items, "has_next": False}

    def update_score(self, column: str, score: Json) -> object:
        require(self.request.headers["content-type"] == "application/vnd.ims.lis.v1.score+json", "the media type")
        require(self.request.get_data == {"type_id": "1"}, "/scores goes before the query")
        require(STATE["members"].get(score["userId"]) == "Learner", "not a student of this course", 422)
        require(score["gradingProgress"] in ("FullyGraded", "PendingManual"), "Canvas would ignore it")
        require(score["activityProgress"], "the activity's progress")
        cell = f"{column} {score['userId']}"
        stamp = datetime.fromisoformat(score["timestamp"])
        if int(stamp.timestamp()) <= LAST_WRITES.get(cell, 0):
            return UpdateScoreStatus.OLD_TIMESTAMP
        LAST_WRITES[cell] = int(time.time())
        counts = score["gradingProgress"] == "FullyGraded" and "scoreGiven" in score
        STATE["scores"][cell] = f"{score['scoreGiven']:g}/{score['scoreMaximum']:g}" if counts else "empty"
        if score.get("https://canvas.instructure.com/lti/submission", {}).get("new_submission", True):
            STATE["attempts"].setdefault(cell, []).append(score["submission"]["submittedAt"])
        return UpdateScoreStatus.SUCCESS

    # The tool has no right to these.
    find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None


def register(request: SimpleNamespace) -> Json:
    require(request.headers["authorization"] == "Bearer for-registering", "the registration's token", 401)
    TOOL_CONFIGURATION.update(request.json)
    tool, (message,) = request.json[TOOL], request.json[TOOL]["messages"]
    require({"name", "email"} <= set(tool["claims"]), "Moodle sends only the claims that are asked for")
    require(message["placements"], "Canvas needs placements")
    require(urlsplit(tool["target_link_uri"]).netloc == tool["domain"], "the domain")
    REGISTRATION.set_oidc_login_url(request.json["initiate_login_uri"]).set_launch_url(tool["target_link_uri"])
    REGISTRATION.set_deeplink_launch_url(message["target_link_uri"]).set_tool_key_set_url(request.json["jwks_uri"])
    return {"client_id": "client-1", TOOL: {"deployment_id": "deployment-1"}}


def checked_claims(token: str, audience: str, unique: str) -> Json:
    claims: Json = Platform().tool_validate_and_decode(token)
    require(claims["iss"] == "client-1" and claims["aud"] == audience, "the issuer and the audience")
    require(time.time() - 300 < claims["iat"] < claims["exp"], "the times")
    require(claims[unique] not in USED_TOKEN_IDS, "a token works once")
    USED_TOKEN_IDS.add(claims[unique])
    return claims


def service(request: SimpleNamespace) -> Reply:
    require(not STATE["is_down"], "down for maintenance", 503)
    if request.path == "/token":
        claims = checked_claims(request.form_data["client_assertion"], f"{SITE}/token", "jti")
        require(claims["sub"] == "client-1", "the subject")
        require(request.form_data["scope"] in TOOL_CONFIGURATION["scope"].split(), "a scope that was registered")
        return 200, {}, Platform().get_access_token(request.form_data)
    if request.path == "/members":
        page = int(request.get_data.get("page", 0)) + 1
        link = generate_next_link(f"{SITE.replace('localhost', STATE['next_host'])}/members?page={page}")
        headers = {"link": link} if page * PAGE_SIZE < len(STATE["members"]) else {}
        return 200, headers, Roster(request, Platform(), f"{SITE}/members").handle_get_members().result
    gradebook = Gradebook(request, Platform(), f"{SITE}/columns", allow_creating_lineitems=False)
    if request.path == "/columns":
        return 200, {}, gradebook.handle_get_lineitems().result["content"]
    require(request.path.endswith("/lineitem/scores"), "no such address", 404)
    return gradebook.handle_update_score(request.path.split("/")[2]).code, {}, ""


def answer(request: SimpleNamespace) -> Reply:
    if request.path == "/state":
        STATE.update(request.json)
        return 200, {}, STATE
    STATE["asked"].append(request.path)
    while STATE["stalled"] in request.path:
        time.sleep(0.02)
    require(STATE["broken"] not in request.path, "broken", 500)
    if request.path == "/new-key":
        new_key()
        return 200, {}, ""
    if request.path == "/configuration":
        ends = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        ends["registration_endpoint"] = "register"
        return 200, {}, {"issuer": SITE, **{name: f"{SITE}/{end}" for name, end in ends.items()}}
    if request.path == "/register":
        return 200, {}, register(request)
    if request.path == "/keys":
        return 200, {}, Platform().get_jwks()
    if request.path == "/course":
        return 200, {}, f'<iframe width="900" height="600" src="/open?{html.escape(request.query)}"></iframe>'
    if request.path == "/open":
        login = Login(request, Platform())
        login.set_lti_message_hint(**request.get_data)
        if "choose" in request.get_data:
            login.set_deeplinking_launch_url()
        redirect: Reply = login.initiate_login(request.get_data["user"])
        return redirect
    if request.path == "/auth":
        form: Reply = Launch(request, Platform()).lti_launch()
        return form
    if request.path == "/chosen":
        require(request.get_data == {"session": "kept"} and list(request.form_data) == ["JWT"], "the form")
        claims = checked_claims(request.form_data["JWT"], SITE, "nonce")
        require(claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque", "data comes back")
        STATE["columns"] += Platform().validate_deeplinking_resp(request.form_data)
        return 200, {}, "Added"
    return service(request)


class Handler(BaseHTTPRequestHandler):
    def respond(self) -> None:
        address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        request = SimpleNamespace(method=self.command, headers=self.headers, path=address.path, query=address.query)
        request.get_data, request.form_data = dict(parse_qsl(address.query)), dict(parse_qsl(body))
        request.json = json.loads(body) if body.startswith("{") else {}
        try:
            status, headers, content = answer(request)
        except LtiServiceException as refusal:
            status, headers, content = refusal.status_code, {}, refusal.message
        self.send_response(status)
        kind, text = ("text/html", content) if isinstance(content, str) else ("application/json", json.dumps(content))
        for name, value in {"content-type": kind, "content-length": str(len(text.encode())), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST = respond

    def log_message(self, format: str, *arguments: object) -> None:
        pass


SERVER = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
# To a browser, that is another site than the judge's 127.0.0.1.
SITE = f"http://localhost:{SERVER.server_port}"
REGISTRATION.set_iss(SITE).set_client_id("client-1").set_deployment_id("deployment-1")
new_key()
threading.Thread(target=SERVER.serve_forever, daemon=True).start()
print(SITE, flush=True)
sys.stdin.read()
