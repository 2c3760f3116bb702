"""Reading a report in the browser."""


def rows(page, name):
    return [
        row.split("\t")
        for row in page.locator(f"#view-{name} tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.firstChild.textContent).join('\\t'))"
        )
    ]


def drawn(page, name):
    page.evaluate("drawAll()")
    return page.locator(f"#view-{name} .plot").evaluate("plot => [plot.data, plot.layout.xaxis.ticktext]")
