# Wagtail ships no page types. These are the few that a news site would start with.
from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.snippets.models import register_snippet


class HomePage(Page):
    subpage_types = ["Section"]


class Section(Page):
    template = "home/article.html"
    subpage_types = ["Article"]


@register_snippet
class Author(models.Model):
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]

    def __str__(self):
        return self.name


class Article(Page):
    date = models.DateField()
    audience = models.CharField(max_length=20, choices=[(a, a) for a in ["Everyone", "Adults", "Children"]])
    author = models.ForeignKey(Author, null=True, blank=True, on_delete=models.SET_NULL)
    body = RichTextField(blank=True)

    content_panels = Page.content_panels + ["date", "audience", "author", "body"]
    subpage_types = []
