openapi: 3.0.3
info: {title: Shop, version: "1"}
servers:
  - url: https://{region}.shop.io/v1/
    variables: {region: {default: eu}}
security: [{bearer: []}]
paths:
  /items/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      summary: Gets an item.
      tags: [items]
      parameters:
        - $ref: "#/components/parameters/Trace"
        - {name: session, in: cookie, schema: {type: string}}
        - {name: id, in: query, schema: {type: string}}
        - {name: Authorization, in: header, schema: {type: string}}
        - {name: fields, in: query, explode: false, schema: {type: array, items: {enum: [name, since]}}}
        - {name: size, in: query, style: deepObject, schema: {properties: {min: {type: integer}}}}
        - {name: near, in: query, content: {application/json: {schema: {type: object}}}}
      responses: &item
        200:
          description: The item.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Item"}}
    patch:
      operationId: items/update
      requestBody:
        content:
          application/json:
            schema:
              properties:
                stock: {type: integer, default: 0}
      responses: *item
    put:
      operationId: replaceItem
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Item"}}
      responses: *item
    delete:
      operationId: deleteItem
      deprecated: true
      responses: {204: {description: Gone.}}
  /items:
    post:
      operationId: createItem
      security: [{key: []}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Item"}}
      responses: *item
  /payments:
    post:
      operationId: pay
      security: []
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Payment"}}
      responses: {200: {description: A receipt., content: {text/plain: {}}}}
  /photos:
    post:
      operationId: upload
      requestBody: {required: true, content: {multipart/form-data: {schema: {properties: {photo: {type: string, format: binary}}}}}}
      responses: {201: {description: Stored.}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    key: {type: apiKey, in: header, name: X-Key}
  parameters:
    Trace: {name: X-Trace, in: header, description: Follows a request., schema: {type: string}}
  schemas:
    Item:
      description: Something for sale.
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true, maximum: 9007199254740993}
        name: {type: string}
        since: {type: string, format: date, default: 2024-01-31}
        country: {type: string, enum: [NO, SE]}
        parent: {nullable: true, allOf: [{$ref: "#/components/schemas/Item"}]}
    Payment:
      oneOf: [{$ref: "#/components/schemas/Card"}, {$ref: "#/components/schemas/Cash"}]
      discriminator:
        propertyName: method
        mapping: {card: "#/components/schemas/Card"}
    Card:
      type: object
      properties: {method: {type: string}, number: {type: string}}
    Cash:
      type: object
      properties: {method: {type: string}}
