<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">2</totalResults>
<entry>
  <id>http://arxiv.org/abs/hep-th/9901001v3</id><title>Strings when
   $a&lt;b$</title><summary>An abstract.</summary><published>1999-01-04T10:00:00Z</published>
  <author><name>A. Author</name></author><category term="hep-th"/><arxiv:doi>10.5555/ABC</arxiv:doi>
</entry>
<entry><id>http://arxiv.org/abs/2101.00001v1</id><title>Tides</title></entry></feed>
