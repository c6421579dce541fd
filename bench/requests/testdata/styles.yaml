# Every style of parameter and every kind of body.
openapi: 3.2.0
info: {title: Styles, version: "1"}
servers: [{url: "https://styles.example.com"}]
security: []
x-schemas:
  - &text {type: string}
  - &list {type: array, items: {type: string}}
  - &object {type: object, properties: {word: {type: string}, count: {type: integer}}}
  - &other {type: object, properties: {colour: {type: string}, shiny: {type: boolean}}}
  - &objects {type: array, items: *object}
  - &map {type: object, additionalProperties: {type: number}}
  - &choice {anyOf: [*object, {type: integer}, {type: string, enum: [""]}]}
  - &nested {type: object, properties: {lines: *objects, prices: *map, either: *choice}}
  - &bytes {type: string, format: binary}
paths:
  /simple-false/{text}/{list}/{object}:
    get:
      parameters:
        - {name: text, in: path, required: true, style: simple, explode: false, schema: *text}
        - {name: list, in: path, required: true, style: simple, explode: false, schema: *list}
        - {name: object, in: path, required: true, style: simple, explode: false, schema: *object}
  /simple-true/{text}/{list}/{object}:
    get:
      parameters:
        - {name: text, in: path, required: true, style: simple, explode: true, schema: *text}
        - {name: list, in: path, required: true, style: simple, explode: true, schema: *list}
        - {name: object, in: path, required: true, style: simple, explode: true, schema: *object}
  /label-false/{text}/{list}/{object}:
    get:
      parameters:
        - {name: text, in: path, required: true, style: label, explode: false, schema: *text}
        - {name: list, in: path, required: true, style: label, explode: false, schema: *list}
        - {name: object, in: path, required: true, style: label, explode: false, schema: *object}
  /label-true/{text}/{list}/{object}:
    get:
      parameters:
        - {name: text, in: path, required: true, style: label, explode: true, schema: *text}
        - {name: list, in: path, required: true, style: label, explode: true, schema: *list}
        - {name: object, in: path, required: true, style: label, explode: true, schema: *object}
  /matrix-false/{text}/{list}/{object}:
    get:
      parameters:
        - {name: text, in: path, required: true, style: matrix, explode: false, schema: *text}
        - {name: list, in: path, required: true, style: matrix, explode: false, schema: *list}
        - {name: object, in: path, required: true, style: matrix, explode: false, schema: *object}
  /matrix-true/{text}/{list}/{object}:
    get:
      parameters:
        - {name: text, in: path, required: true, style: matrix, explode: true, schema: *text}
        - {name: list, in: path, required: true, style: matrix, explode: true, schema: *list}
        - {name: object, in: path, required: true, style: matrix, explode: true, schema: *object}
  /query-form-false:
    get:
      parameters:
        - {name: text, in: query, style: form, explode: false, schema: *text}
        - {name: list, in: query, style: form, explode: false, schema: *list}
        - {name: object, in: query, style: form, explode: false, schema: *object}
  /query-form-true:
    get:
      parameters:
        - {name: text, in: query, style: form, explode: true, schema: *text}
        - {name: list, in: query, style: form, explode: true, schema: *list}
        - {name: object, in: query, style: form, explode: true, schema: *object}
  /query-spaceDelimited-false:
    get:
      parameters:
        - {name: list, in: query, style: spaceDelimited, explode: false, schema: *list}
        - {name: object, in: query, style: spaceDelimited, explode: false, schema: *object}
  /query-pipeDelimited-false:
    get:
      parameters:
        - {name: list, in: query, style: pipeDelimited, explode: false, schema: *list}
        - {name: object, in: query, style: pipeDelimited, explode: false, schema: *object}
  /header-simple-false:
    get:
      parameters:
        - {name: text, in: header, style: simple, explode: false, schema: *text}
        - {name: list, in: header, style: simple, explode: false, schema: *list}
        - {name: object, in: header, style: simple, explode: false, schema: *object}
  /header-simple-true:
    get:
      parameters:
        - {name: text, in: header, style: simple, explode: true, schema: *text}
        - {name: list, in: header, style: simple, explode: true, schema: *list}
        - {name: object, in: header, style: simple, explode: true, schema: *object}
  /cookie-form-false:
    get:
      parameters:
        - {name: text, in: cookie, style: form, explode: false, schema: *text}
        - {name: list, in: cookie, style: form, explode: false, schema: *list}
        - {name: object, in: cookie, style: form, explode: false, schema: *object}
  /cookie-form-true:
    get:
      parameters:
        - {name: text, in: cookie, style: form, explode: true, schema: *text}
        - {name: list, in: cookie, style: form, explode: true, schema: *list}
        - {name: object, in: cookie, style: form, explode: true, schema: *object}
  /cookie-cookie-false:
    get:
      parameters:
        - {name: list, in: cookie, style: cookie, explode: false, schema: *list}
        - {name: object, in: cookie, style: cookie, explode: false, schema: *object}
  /cookie-cookie-true:
    get:
      parameters:
        - {name: text, in: cookie, style: cookie, explode: true, schema: *text}
        - {name: list, in: cookie, style: cookie, explode: true, schema: *list}
        - {name: object, in: cookie, style: cookie, explode: true, schema: *object}
  /deep:
    get:
      parameters:
        - {name: object, in: query, style: deepObject, explode: true, schema: *object}
        - {name: list, in: query, style: deepObject, explode: true, schema: *list}
        - {name: objects, in: query, style: deepObject, explode: true, schema: *objects}
        - {name: map, in: query, style: deepObject, explode: true, schema: *map}
        - {name: nested, in: query, style: deepObject, explode: true, schema: *nested}
  /reserved:
    get:
      parameters:
        - {name: text, in: query, allowReserved: true, schema: *text}
        - {name: list, in: query, allowReserved: true, explode: false, schema: *list}
  /content/{id}:
    get:
      parameters:
        - {name: id, in: path, required: true, content: {application/json: {schema: *object}}}
        - {name: id, in: query, content: {application/json: {schema: *nested}}}
        - {name: X-List, in: header, content: {application/json: {schema: *list}}}
  /whole-query:
    get:
      parameters:
        - name: fields
          in: querystring
          required: true
          content:
            application/x-www-form-urlencoded:
              schema: {type: object, properties: {text: *text, list: *list, object: *object}}
              encoding: {list: {explode: false}}
    post:
      parameters:
        - {name: filter, in: querystring, required: true, content: {application/json: {schema: *nested}}}
  /json:
    post: {requestBody: {required: true, content: {application/json: {schema: *nested}}}}
    put: {requestBody: {required: true, content: {"application/vnd.styles+json; v=2": {schema: *objects}}}}
    patch: {requestBody: {required: true, content: {application/merge-patch+json: {schema: *object}}}}
    delete: {requestBody: {content: {"*/*": {schema: *object}}}}
    get: {requestBody: {content: {application/json: {schema: *object}}}}
  /text:
    post: {requestBody: {required: true, content: {text/plain: {schema: *text}}}}
    put: {requestBody: {required: true, content: {application/xml: {schema: *text}}}}
    patch: {requestBody: {required: true, content: {application/yaml: {schema: *nested}}}}
    delete: {requestBody: {required: true, content: {"*/*": {schema: *text}}}}
  /bytes:
    post: {requestBody: {required: true, content: {application/octet-stream: {schema: *bytes}}}}
    put: {requestBody: {required: true, content: {image/png: {schema: *bytes}, image/gif: {schema: *bytes}}}}
    patch: {requestBody: {required: true, content: {image/*: {schema: *bytes}}}}
    delete: {requestBody: {required: true, content: {"*/*": {schema: *bytes}}}}
  /form:
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {text: *text, list: *list, commas: *list, pipes: *list, joined: *object, deep: *nested}}
            encoding:
              commas: {explode: false}
              pipes: {style: pipeDelimited, explode: false}
              joined: {explode: false}
              deep: {style: deepObject, explode: true}
    put:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {object: *object, objects: *objects, exploded: *other, deep: *objects}}
            encoding: {exploded: {style: form, explode: true}, deep: {style: deepObject, explode: true}}
  /form/{text}:
    post:
      parameters:
        - {name: text, in: path, required: true, schema: *text}
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {text: *text, commas: *list, deep: *nested}}
            encoding: {commas: {explode: false}, deep: {style: deepObject, explode: true}}
  /multipart:
    post:
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                text: *text
                count: {type: integer}
                list: *list
                object: *object
                objects: *objects
                page: *text
                quoted: *text
                file: *bytes
                photos: {type: array, items: *bytes}
            encoding:
              page: {contentType: text/html}
              quoted: {contentType: application/json}
              photos: {contentType: "image/png, image/gif"}
    put:
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: {type: object, required: [file], properties: {file: *bytes, commas: *list, deep: *nested}}
            encoding: {commas: {explode: false}, deep: {style: deepObject, explode: true}}
  /multipart/{text}:
    post:
      parameters:
        - {name: text, in: path, required: true, schema: *text}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: {type: object, properties: {text: *text, file: *bytes}}
