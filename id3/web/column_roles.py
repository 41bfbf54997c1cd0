"""Shows how each column of the table was read, with a menu to give the column another role."""

import flask

from id3.support.display import show
from id3.support.errors import Message
from id3.web.pages import render_template
from id3.web.view import View

# The caption for each option that gives a column a role. A column has at most one role.
ROLE_CAPTIONS = {
    "categorical": "categories",
    "numeric": "numbers",
    "ignore": "leave out",
    "weight": "the rows' weights",
    "count": "counts of rows",
    "group": "keeps rows together",
    "target": "the class",
}


def render_column_roles(view: View | None, messages: list[str]) -> str:
    """Return HTML that lists the submitted table's columns, each with a menu for its role, such as
    "numbers" or "leave out". A column is highlighted if one of the `messages` suggests another role
    for it. `view` holds the fitted tree, or is None if fitting failed. The names come from the
    current web request.
    """
    chosen_roles = {}
    for role in ROLE_CAPTIONS:
        for name in flask.request.form.get(role, "").splitlines():
            chosen_roles[name] = role
    columns = view.model.schema.columns if view else ()
    return render_template(
        "column_roles.html",
        view=view,
        names=list(flask.g.column_names),
        columns_by_name={show(column.name): column for column in columns},
        role_captions=ROLE_CAPTIONS,
        chosen_roles=chosen_roles,
        names_needing_attention=_columns_with_suggested_role(messages),
    )


def _columns_with_suggested_role(messages: list[str]) -> set[str]:
    """Return the set of column names for which one of the `messages` suggests a role. A role says
    how a column is used: for example, as categories, as row weights, or not at all.
    """
    return {
        show(suggestion.value)
        for message in messages
        for suggestion in Message(message).suggestions
        if suggestion.option in ROLE_CAPTIONS and isinstance(suggestion.value, str)
    }
