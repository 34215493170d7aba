"""The tools of site-posts. Their schemas and descriptions are in manifest.yaml."""

import datetime as dt
import html
import re

from rest import RefusalError, ask_posts, site_url
from selu_kit import Call, ToolError, serve

Result = dict[str, object]

_MOST_LISTED = 50


def count_posts(call: Call, month: str) -> Result:
    try:
        first = dt.datetime.fromisoformat(f"{month}-01")
        following = (first + dt.timedelta(days=31)).replace(day=1)
        # Both bounds are exclusive. Having no zone, they are compared with the site's local time.
        after = first - dt.timedelta(seconds=1)
    except (ValueError, OverflowError):
        raise ToolError(f"{month!r} is not a month. Write it as YYYY-MM.") from None
    query = {"after": after.isoformat(), "before": following.isoformat()}
    _, headers = ask_posts(call, query | {"status": "publish", "per_page": "1", "_fields": "id"})
    if not headers.get("X-WP-Total", "").isdecimal():
        raise ToolError("The site's answer lacks X-WP-Total. A cache or plugin may remove it.")
    return {"month": month, "count": int(headers["X-WP-Total"])}


def list_posts(call: Call, search: str = "") -> Result:
    query = {"search": search, "status": "publish", "per_page": str(_MOST_LISTED)}
    posts, headers = ask_posts(call, query | {"_fields": "date,title,excerpt"})
    try:
        rows = [
            {
                "title": _as_text(post["title"]["rendered"]),
                "date": post["date"][:10],
                "excerpt": _as_text(post["excerpt"]["rendered"]),
            }
            for post in posts
        ]
    except (KeyError, TypeError):
        raise ToolError("The site's answer is no list of posts. A plugin may change it.") from None
    if headers.get("X-WP-TotalPages", "1") in ("0", "1"):
        return {"rows": rows}
    notice = _in_language(
        call,
        f"Only the newest {_MOST_LISTED} are shown. Search to find older ones.",
        f"Nur die neuesten {_MOST_LISTED} werden gezeigt. Ältere findest du mit der Suche.",
    )
    return {"rows": rows, "notice": notice}


def create_draft(call: Call, title: str, content: str = "") -> Result:
    user, _, password = (part.strip() for part in call.config.get("LOGIN", "").partition(":"))
    if not user or not password:
        raise ToolError(
            "A draft is written with your own login, and your credential LOGIN for site-posts is "
            f"{'incomplete' if user or password else 'not set'}. Make an application password on "
            "your WordPress profile, and set LOGIN to user-name:application-password."
        )
    if not title.strip():
        raise ToolError("The title is blank. Give the draft a title.")
    post = {"title": title, "content": content, "status": "draft"}
    try:
        draft, _ = ask_posts(call, {"_fields": "id,status,title.raw"}, post, (user, password))
    except RefusalError as refusal:
        if refusal.status == 401:
            raise ToolError(
                f"The site did not accept your credential LOGIN ({refusal.code}). Check the user "
                "name, and that the password is an application password that was not revoked. If "
                "both are right, the web server may be dropping the Authorization header."
            ) from None
        if refusal.code == "rest_cannot_create":
            raise ToolError("Your login is right, but that user may not write posts.") from None
        raise
    if not isinstance(draft, dict) or "id" not in draft:
        raise ToolError("The site's answer names no post. Look for the draft before you try again.")
    return {
        "id": draft["id"],
        "status": draft.get("status"),
        "title": draft.get("title", {}).get("raw"),
        "edit_url": f"{site_url(call)}/wp-admin/post.php?post={draft['id']}&action=edit",
        "summary": _in_language(
            call,
            f"The draft “{title}” is saved. It is under Posts.",
            f"Der Entwurf „{title}“ ist gespeichert. Du findest ihn unter Beiträge.",
        ),
    }


def _as_text(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", markup)).split())


def _in_language(call: Call, english: str, german: str) -> str:
    return german if call.config.get("WP_LOCALE", "").startswith("de") else english


if __name__ == "__main__":
    serve(count_posts, list_posts, create_draft)
