<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

use Override;
use WP_List_Table;

/**
 * Core's list table, filled a row at a time.
 *
 * @template T of object
 */
abstract class ListTable extends WP_List_Table {

	private const PAGE_LENGTH = 20;

	/** @var array<string, string> The cells of the row that is being printed. */
	private array $cells = [];

	/**
	 * @param string $plural Names the rows in the screen option and in CSS.
	 */
	public function __construct( protected readonly string $plural ) {
		parent::__construct( [ 'plural' => "selu-bridge-{$plural}" ] );
		add_screen_option( 'per_page', [ 'option' => "selu_bridge_{$plural}_per_page", 'default' => self::PAGE_LENGTH ] );
	}

	/**
	 * @param T $row
	 * @return array<string, string> HTML, by column.
	 */
	abstract protected function cells( mixed $row ): array;

	#[Override]
	final public function single_row( mixed $item ): void {
		/** @var T $item */
		$this->cells = $this->cells( $item );
		parent::single_row( $item );
	}

	#[Override]
	final protected function column_default( mixed $item, mixed $column_name ): string {
		return $this->cells[ $column_name ] ?? '';
	}

	#[Override]
	final protected function column_cb( mixed $item ): string {
		return $this->cells['cb'];
	}

	/**
	 * Avoids a second "show more details" button on phones, since row_actions() already prints one.
	 */
	#[Override]
	final protected function handle_row_actions( mixed $item, mixed $column_name, mixed $primary ): string {
		/** @var object $item */
		return str_contains( $this->cells[ $primary ] ?? '', 'class="toggle-row"' ) ? '' : parent::handle_row_actions( $item, (string) $column_name, (string) $primary );
	}

	final protected function page_length(): int {
		return $this->get_items_per_page( "selu_bridge_{$this->plural}_per_page", self::PAGE_LENGTH );
	}

	/**
	 * Not set_pagination_args(), which would redirect past the last page after output has begun.
	 */
	final protected function paginate( int $total ): void {
		$length                 = $this->page_length();
		$this->_pagination_args = [ 'total_items' => $total, 'per_page' => $length, 'total_pages' => (int) ceil( $total / $length ) ];
	}

	/**
	 * How many rows come before the current page.
	 */
	final protected function offset(): int {
		return ( $this->get_pagenum() - 1 ) * $this->page_length();
	}

	final protected static function warning( string $text ): string {
		return sprintf( '<p class="selu-bridge-warning"><span class="dashicons dashicons-warning" aria-hidden="true"></span> %s</p>', esc_textarea( $text ) );
	}
}
